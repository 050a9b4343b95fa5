-- Expect: leak storage.objects/contracts read
insert into storage.buckets (id, name) values ('contracts', 'contracts');
create policy own on storage.objects for all to authenticated using (bucket_id = 'contracts' and (storage.foldername(name))[1] = auth.uid()::text);
create policy download on storage.objects for select to authenticated using (bucket_id = 'contracts' and storage.allow_any_operation(array['object.get_authenticated_info', 'object.get_authenticated']));
