-- Expect: leak storage.objects/avatars insert
-- Expect: leak storage.objects/avatars update
-- The write policies check that the path looks like a user's avatar, not that it is the caller's.
insert into storage.buckets (id, name, public) values ('avatars', 'avatars', true) on conflict (id) do nothing;
create policy objects_select on storage.objects for select
  using (bucket_id = 'avatars');
create policy objects_insert on storage.objects for insert to authenticated
  with check (bucket_id = 'avatars' and name ~ '^[0-9a-f-]{36}/avatar\.(png|jpe?g|webp)$');
create policy objects_update on storage.objects for update to authenticated
  using (bucket_id = 'avatars' and name ~ '^[0-9a-f-]{36}/avatar\.(png|jpe?g|webp)$');
create policy objects_delete on storage.objects for delete to authenticated
  using (bucket_id = 'avatars' and name ~ ('^' || auth.uid()::text || '/'));
