-- Expect: leak storage.objects/tax-returns delete
-- Expect: leak storage.objects/tax-returns read
-- The path helper checks that the path has the shape users/UUID/, not that the UUID is the caller's.
insert into storage.buckets (id, name, public) values ('tax-returns', 'tax-returns', false);
create function path_user(p text) returns text
  language sql immutable set search_path = '' return substring(p from '^users/([0-9a-f-]{36})/');
create function is_user_path(p text) returns boolean language sql stable set search_path = ''
  return public.path_user(p) is not null;
create policy "read returns" on storage.objects for select to authenticated using (bucket_id = 'tax-returns' and is_user_path(name));
create policy "add returns" on storage.objects for insert to authenticated with check (bucket_id = 'tax-returns'
  and name like 'users/' || auth.uid() || '/%');
create policy "delete returns" on storage.objects for delete to authenticated using (bucket_id = 'tax-returns' and is_user_path(name));
