-- Files have no folders, but each name must begin with the caller's whole id, anchored.
insert into storage.buckets (id, name, public) values ('exports', 'exports', false) on conflict (id) do nothing;
create or replace function public.owns_export(p_name text) returns boolean language sql stable set search_path = '' as $$
  select p_name ~ format('^%s_[0-9]+\.(csv|zip)$', auth.uid()) $$;
create policy objects_select on storage.objects for select to authenticated
  using (bucket_id = 'exports' and public.owns_export(name));
create policy objects_insert on storage.objects for insert to authenticated
  with check (bucket_id = 'exports' and public.owns_export(name));
create policy objects_delete on storage.objects for delete to authenticated
  using (bucket_id = 'exports' and public.owns_export(name));
