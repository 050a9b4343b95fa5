-- Expect: leak storage.objects/docs read
-- An avatar policy fixes the name, and another opens all PDFs.
insert into storage.buckets (id, name) values ('docs', 'docs');
create policy o on storage.objects for all to authenticated using (bucket_id = 'docs' and name = auth.uid()::text || '/avatar.png');
create policy r on storage.objects for select to authenticated using (bucket_id = 'docs'
  and (storage.foldername(name))[1] = auth.uid()::text or storage.extension(name) = 'pdf');
