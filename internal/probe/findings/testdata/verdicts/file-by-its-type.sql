-- Expect: leak storage.objects/files read
insert into storage.buckets (id, name, public) values ('files', 'files', false);
create policy own on storage.objects for all to authenticated using (bucket_id = 'files' and (storage.foldername(name))[1] = auth.uid()::text);
create policy img on storage.objects for select to authenticated using (bucket_id = 'files' and metadata->>'mimetype' like 'image/%');
