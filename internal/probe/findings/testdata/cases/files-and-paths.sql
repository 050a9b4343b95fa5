-- A public bucket that no policy speaks of, a policy that spills into another bucket, and a tenant that is a path.
create extension if not exists ltree with schema extensions;
create table posts (user_id uuid references auth.users, unit extensions.ltree, primary key (user_id, unit));
create table papers (id int primary key, unit extensions.ltree not null, body text not null, pdf_path text not null);
alter table posts enable row level security;
alter table papers enable row level security;
create policy own on posts for select using (user_id = auth.uid());
create policy reads on papers for select
  using (exists (select from posts where user_id = auth.uid() and posts.unit operator(extensions.@>) papers.unit));
insert into storage.buckets (id, name, public) values ('logos', 'logos', true), ('scans', 'scans', false);
-- Run.
-- Expect: open storage.objects/scans public_bucket
update storage.buckets set public = true;
-- Expect: leak public.posts join
create policy adds on posts for insert with check (user_id = auth.uid());
-- Run.
-- Expect: open storage.objects/scans read
create policy logos on storage.objects for select
  using (bucket_id = 'logos' and storage.extension(name) = 'png' or storage.extension(name) = 'pdf');
