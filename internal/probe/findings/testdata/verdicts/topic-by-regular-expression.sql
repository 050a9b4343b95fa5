-- Expect: leak realtime.messages read
-- can_join forgets the user.
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table org_members (org_id uuid not null references orgs, user_id uuid not null references auth.users,
  role text not null default 'member' check (role in ('admin','member')), primary key (org_id, user_id));
alter table org_members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create policy orgs_select on orgs for select to authenticated using (is_member(id));
create policy org_members_select on org_members for select to authenticated using (user_id = auth.uid());
create function can_join(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists(select 1 from org_members m where m.org_id=o) $$;
create policy messages_select on realtime.messages for select to authenticated
  using (can_join(substring(realtime.topic() from '^org:([0-9a-f-]{36})$')::uuid));
