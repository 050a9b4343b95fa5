insert into storage.buckets (id, name) values ('drafts', 'drafts'), ('releases', 'releases');
create policy reads_drafts on storage.objects for select to authenticated
  using (bucket_id = 'drafts' and (storage.foldername(name))[1] = auth.uid()::text);
create policy reads_releases on storage.objects for select to authenticated
  using (bucket_id = 'releases' and auth.jwt() -> 'app_metadata' ->> 'role' = 'admin');
create policy uploads on storage.objects for insert to authenticated
  with check (bucket_id = 'drafts' and (storage.foldername(name))[1] = auth.uid()::text);
