-- Expect: broken public.tasks policy_error
-- config.toml: [auth.third_party.clerk]
-- config.toml: enabled = true
-- config.toml: domain = "example.clerk.accounts.dev"
create table tasks (id bigint generated always as identity primary key, user_id text not null default auth.jwt()->>'sub', name text not null);
alter table tasks enable row level security;
create policy own on tasks for all to authenticated using (auth.uid()::text = user_id);
