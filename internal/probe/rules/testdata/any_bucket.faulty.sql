-- Expect: open any_bucket
alter policy uploads on storage.objects with check ((storage.foldername(name))[1] = auth.uid()::text);
