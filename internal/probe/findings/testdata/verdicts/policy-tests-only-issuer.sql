-- Expect: leak public.journal read
-- config.toml: [auth.third_party.firebase]
-- config.toml: enabled = true
-- config.toml: project_id = "diary-app"
-- The policy checks that the token comes from the Firebase project, and not whose row it is.
create table public.journal (id bigint generated always as identity primary key, owner_uid text not null default auth.jwt() ->> 'sub',
  entry text not null);
alter table public.journal enable row level security;
create policy own on public.journal for all to authenticated using (owner_uid = auth.jwt() ->> 'sub');
create policy "our firebase project" on public.journal for select to authenticated
  using (auth.jwt() ->> 'iss' = 'https://securetoken.google.com/diary-app' and auth.jwt() ->> 'aud' = 'diary-app');
