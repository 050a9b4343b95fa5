-- Expect: leak public.docs foreign_parent
-- Expect: leak public.docs give_away
-- Expect: leak public.docs insert
-- A tenant column has no key, and WITH CHECK is open.
create table orgs (id uuid primary key default gen_random_uuid(), name text);
create table members (org_id uuid not null references orgs, user_id uuid not null references auth.users, primary key (org_id, user_id));
alter table members enable row level security;
create policy own on members for select to authenticated using (user_id = auth.uid());
create function my_orgs() returns setof orgs language sql stable security definer set search_path = public
  as $$ select o.* from orgs o join members m on m.org_id = o.id where m.user_id = auth.uid() $$;
alter table orgs enable row level security;
create policy r on orgs for select to authenticated using (id in (select id from my_orgs()));
create table docs (id uuid primary key default gen_random_uuid(), ws uuid not null, body text);
alter table docs enable row level security;
create policy r on docs for select to authenticated using (ws in (select id from my_orgs()));
create policy u on docs for update to authenticated using (ws in (select id from my_orgs())) with check (true);
create policy i on docs for insert to authenticated with check (true);
