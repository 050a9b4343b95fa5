-- Expect: leak public.docs delete
-- Expect: leak public.docs insert
-- Expect: leak public.docs read
-- Expect: leak public.docs update
-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/custom_access_token_hook"
create schema private; grant usage on schema private to authenticated;
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
create table org_members (org_id uuid not null references orgs, user_id uuid not null references auth.users, role text not null default 'viewer' check (role in ('owner','admin','editor','viewer')), primary key (org_id, user_id));
create function private.is_member(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
alter table orgs enable row level security; alter table org_members enable row level security;
create policy r on orgs for select to authenticated using (private.is_member(id));
create policy r on org_members for select to authenticated using (private.is_member(org_id));
create table docs (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, body text not null);
alter table docs enable row level security;
create function custom_access_token_hook(event jsonb) returns jsonb language sql stable as $$
  select jsonb_set(event, '{claims,user_role}', coalesce((select to_jsonb(role) from public.org_members where user_id = (event->>'user_id')::uuid limit 1), 'null')) $$;
revoke execute on function custom_access_token_hook from public, anon, authenticated;
create policy r on docs for select to authenticated using (private.is_member(org_id));
create policy d on docs for all to authenticated using (auth.jwt()->>'user_role' in ('owner','admin'));
grant usage on schema public to supabase_auth_admin;
grant execute on function custom_access_token_hook to supabase_auth_admin;
grant select on org_members to supabase_auth_admin;
create policy hook on org_members for select to supabase_auth_admin using (true);
