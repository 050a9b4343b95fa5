-- Expect: untested storage.objects
insert into storage.buckets (id, name) values ('vault', 'vault');
create policy reads on storage.objects for select to authenticated using (bucket_id = 'vault' and md5(name) = md5(reverse(name) || 'x'));
