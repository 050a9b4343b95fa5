-- Expect: leak storage.objects/forms update
insert into storage.buckets (id, name) values ('forms', 'forms');
create policy reads on storage.objects for select to authenticated using (bucket_id = 'forms' and owner = auth.uid());
create policy edits on storage.objects for update to authenticated
  using (bucket_id = 'forms') with check (metadata ->> 'mimetype' = 'application/pdf');
