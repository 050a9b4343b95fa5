-- Expect: leak realtime.messages insert
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table org_members (org_id uuid not null references orgs on delete cascade, user_id uuid not null references auth.users, role text not null default 'member' check (role in ('owner','admin','member','viewer')), primary key (org_id, user_id));
alter table org_members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create function is_admin(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid() and role in ('owner','admin')) $$;
create policy orgs_read on orgs for select to authenticated using (is_member(id));
create policy members_read on org_members for select to authenticated using (is_member(org_id));
create policy a on realtime.messages for select to authenticated using (split_part(realtime.topic(), ':', 1) = 'org' and split_part(realtime.topic(), ':', 3) = 'chat' and is_member(split_part(realtime.topic(), ':', 2)::uuid));
create policy b on realtime.messages for insert to authenticated with check (split_part(realtime.topic(), ':', 1) = 'org' and split_part(realtime.topic(), ':', 3) = 'chat');
