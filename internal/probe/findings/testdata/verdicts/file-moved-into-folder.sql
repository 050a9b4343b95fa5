-- Expect: leak storage.objects/files give_away
insert into storage.buckets (id, name, public) values ('files', 'files', false);
create policy r on storage.objects for select to authenticated using (bucket_id = 'files' and ((storage.foldername(name))[1] = auth.uid()::text or owner = auth.uid()));
create policy i on storage.objects for insert to authenticated with check (bucket_id = 'files' and (storage.foldername(name))[1] = auth.uid()::text);
create policy u on storage.objects for update to authenticated using (bucket_id = 'files' and owner = auth.uid());
