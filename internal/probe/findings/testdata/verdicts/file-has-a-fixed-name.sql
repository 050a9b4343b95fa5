-- A sound policy on paths.
insert into storage.buckets (id, name) values ('docs', 'docs');
create policy p on storage.objects for all to authenticated using (bucket_id = 'docs' and (storage.foldername(name))[1] = auth.uid()::text
  and storage.filename(name) = 'avatar.png');
