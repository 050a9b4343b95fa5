-- An organisation and its members, and policies that lose the tie to them.
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table org_members (org_id uuid not null references orgs, user_id uuid not null references auth.users,
  role text not null default 'member' check (role in ('admin','member')), primary key (org_id, user_id));
alter table org_members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create policy orgs_select on orgs for select to authenticated using (is_member(id));
create policy org_members_select on org_members for select to authenticated using (user_id = auth.uid());
-- Run.
-- Expect: open public.deals insert
-- The insert policy asks only that the org has paid, so anybody inserts into it.
create table subscriptions (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, status text not null,
  current_period_end timestamptz not null);
alter table subscriptions enable row level security;
create function paid(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists(select 1 from subscriptions where org_id=o and status in ('active','trialing') and current_period_end>now()) $$;
create table deals (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, body text);
alter table deals enable row level security;
create policy deals_select on deals for select to authenticated using (is_member(org_id));
create policy deals_insert on deals for insert to authenticated with check (paid(org_id));
-- Run.
-- Expect: leak public.projects read
-- The bare org_id is the member's own, so any member reads every org's projects.
create table projects (id uuid primary key default gen_random_uuid(), user_id uuid references auth.users, org_id uuid references orgs,
  body text, check ((user_id is null) <> (org_id is null)));
alter table projects enable row level security;
create policy projects_select on projects for select to authenticated using (user_id=auth.uid() or (org_id is not null
  and exists(select 1 from org_members m where m.org_id=org_id and m.user_id=auth.uid())));
-- Run.
-- Expect: leak realtime.messages read
-- can_join forgets the user.
create function can_join(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists(select 1 from org_members m where m.org_id=o) $$;
create policy messages_select on realtime.messages for select to authenticated
  using (can_join(substring(realtime.topic() from '^org:([0-9a-f-]{36})$')::uuid));
