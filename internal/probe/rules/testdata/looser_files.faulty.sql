-- Expect: open looser_files
alter policy deeds on storage.objects using (bucket_id = 'deeds' and private.inside((storage.foldername(name))[1]::int));
