-- Expect: leak storage.objects/docs delete
-- Expect: leak storage.objects/docs read
insert into storage.buckets(id,name) values('docs','docs');
create policy own on storage.objects for all to authenticated using (bucket_id='docs' and (storage.foldername(name))[1]=auth.uid()::text);
create policy r on storage.objects for select to anon using (bucket_id='docs' and (storage.foldername(name))[1]='private');
create policy d on storage.objects for delete to anon using (bucket_id='docs' and (storage.foldername(name))[1]='private');
