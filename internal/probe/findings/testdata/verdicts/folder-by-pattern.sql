-- Expect: leak storage.objects/files delete
-- Expect: leak storage.objects/files update
insert into storage.buckets (id, name, public) values ('files', 'files', false);
create policy own on storage.objects for all to authenticated using (bucket_id = 'files' and (storage.foldername(name))[1] = auth.uid()::text);
create policy inv on storage.objects for all to authenticated using (bucket_id = 'files' and name like 'invoices/%');
