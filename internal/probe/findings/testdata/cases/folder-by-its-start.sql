-- Without its slash, the folder of tenant 1 is the start of that of tenant 12.
insert into storage.buckets (id, name) values ('docs', 'docs');
create table orgs (id bigint generated always as identity primary key, name text);
create table members (org_id bigint references orgs, user_id uuid references auth.users, primary key (org_id, user_id));
alter table orgs enable row level security;
alter table members enable row level security;
create policy reads on members for select to authenticated using (user_id = auth.uid());
create policy reads on orgs for select to authenticated using (id in (select org_id from members));
create policy files on storage.objects for select to authenticated
  using (bucket_id = 'docs' and exists (select from members m where m.user_id = auth.uid() and objects.name like m.org_id || '/%'));
-- Run.
-- Expect: leak storage.objects/docs read
alter policy files on storage.objects
  using (bucket_id = 'docs' and exists (select from members m where m.user_id = auth.uid() and objects.name like m.org_id || '%'));
