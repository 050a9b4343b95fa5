insert into storage.buckets (id, name, public) values ('attachments', 'attachments', false);

create function private.document_at(p_path text) returns uuid
language sql immutable set search_path = '' as $$
  select substring(p_path from '^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/')::uuid
$$;

create policy "Readers download attachments" on storage.objects for select to authenticated
  using (bucket_id = 'attachments' and private.can_read_document(private.document_at(name)));

create policy "Writers upload attachments" on storage.objects for insert to authenticated
  with check (bucket_id = 'attachments' and private.can_edit_document(private.document_at(name)));

create policy "Writers replace attachments" on storage.objects for update to authenticated
  using (bucket_id = 'attachments' and private.can_edit_document(private.document_at(name)))
  with check (bucket_id = 'attachments' and private.can_{{if weaker_check.file}}read{{else}}edit{{end}}_document(private.document_at(name)));

create policy "Writers remove attachments" on storage.objects for delete to authenticated
  using (bucket_id = 'attachments' and private.can_edit_document(private.document_at(name)));

{{if regrant.view}}
drop view public.published_documents;
create view public.published_documents with (security_barrier) as
{{else}}
create or replace view public.published_documents with (security_barrier) as
{{end}}
  select id, title, body, cover_path from public.documents where is_public and trashed_at is null and not private.is_embargoed(id);
grant select on public.published_documents to anon, authenticated;

create policy "Covers are public" on storage.objects for select to anon, authenticated
  using (bucket_id = 'attachments' and name in (select cover_path from public.published_documents));
