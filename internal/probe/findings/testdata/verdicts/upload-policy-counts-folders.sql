-- Expect: leak storage.objects/files insert
insert into storage.buckets (id, name, public) values ('files', 'files', false);
create policy o on storage.objects for select to authenticated using (bucket_id = 'files'
  and (storage.foldername(name))[1] = auth.uid()::text);
create policy i on storage.objects for insert to authenticated with check (bucket_id = 'files' and array_length(storage.foldername(name),
  1) = 2);
