-- Expect: leak public.projects read
-- The bare org_id is the member's own, so any member reads every org's projects.
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table org_members (org_id uuid not null references orgs, user_id uuid not null references auth.users,
  role text not null default 'member' check (role in ('admin','member')), primary key (org_id, user_id));
alter table org_members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create policy orgs_select on orgs for select to authenticated using (is_member(id));
create policy org_members_select on org_members for select to authenticated using (user_id = auth.uid());
create table projects (id uuid primary key default gen_random_uuid(), user_id uuid references auth.users, org_id uuid references orgs,
  body text, check ((user_id is null) <> (org_id is null)));
alter table projects enable row level security;
create policy projects_select on projects for select to authenticated using (user_id=auth.uid() or (org_id is not null
  and exists(select 1 from org_members m where m.org_id=org_id and m.user_id=auth.uid())));
