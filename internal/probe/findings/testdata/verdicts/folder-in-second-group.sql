-- A sound policy on paths.
insert into storage.buckets (id, name) values ('docs', 'docs');
create policy p on storage.objects for all to authenticated using (bucket_id = 'docs' and (regexp_match(name,
  '^(avatars|covers)/([^/]+)/'))[2] = auth.uid()::text);
