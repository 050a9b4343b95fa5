-- Expect: open storage.objects/passport-photos public_bucket
insert into storage.buckets (id,name,public) values ('passport-photos','passport-photos',true);
create policy o on storage.objects for all to authenticated using (bucket_id = 'passport-photos'
  and (storage.foldername(name))[1] = auth.uid()::text);
