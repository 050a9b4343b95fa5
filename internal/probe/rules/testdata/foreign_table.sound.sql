create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
alter table notes enable row level security;
create policy reads on notes for select to authenticated using (user_id = auth.uid());
create extension postgres_fdw with schema extensions;
create server billing foreign data wrapper postgres_fdw;
create foreign table customers (id text, email text) server billing;
revoke all on customers from anon, authenticated;
