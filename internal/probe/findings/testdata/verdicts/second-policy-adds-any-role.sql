-- Expect: leak public.members member_add
-- Expect: open public.members voided_policy
create table orgs(id uuid primary key default gen_random_uuid(), name text, open_join boolean not null default false);
create table members(org_id uuid not null references orgs, user_id uuid not null references auth.users, role text not null check(role in('owner','admin','viewer')), primary key(org_id,user_id));
alter table orgs enable row level security; alter table members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path=public as $$ select exists(select 1 from members where org_id=o and user_id=auth.uid()) $$;
create policy s on orgs for select using(is_member(id)); create policy s on members for select using(is_member(org_id));
create policy a on members for insert with check(is_member(org_id) and role='viewer');
create policy b on members for insert with check(is_member(org_id));
