-- Expect: leak storage.objects/payslips insert
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table org_members (org_id uuid not null references orgs on delete cascade, user_id uuid not null references auth.users, role text not null default 'member' check (role in ('owner','admin','member','viewer')), primary key (org_id, user_id));
alter table org_members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create function is_admin(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid() and role in ('owner','admin')) $$;
create policy orgs_read on orgs for select to authenticated using (is_member(id));
create policy members_read on org_members for select to authenticated using (is_member(org_id));
insert into storage.buckets (id, name, public) values ('payslips', 'payslips', false);
create policy r on storage.objects for select to authenticated using (bucket_id = 'payslips' and is_member(((storage.foldername(name))[1])::uuid));
create policy i on storage.objects for insert to authenticated with check (bucket_id = 'payslips' and (storage.foldername(name))[2] = auth.uid()::text);
