create table public.share_links (
  id uuid primary key default gen_random_uuid(),
  document_id uuid not null references public.documents on delete cascade,
  token text not null unique default replace(gen_random_uuid()::text, '-', ''),
  created_by uuid not null default auth.uid() references public.profiles on delete cascade,
  expires_at timestamptz,
  revoked_at timestamptz
);
alter table public.share_links enable row level security;

create policy "Insiders see links" on public.share_links for select to authenticated
  using (private.can_read_document(document_id) and private.is_insider(document_id));

create policy "Insiders make links" on public.share_links for insert to authenticated
  with check (private.can_read_document(document_id) and private.is_insider(document_id));

create policy "Insiders revoke links" on public.share_links for update to authenticated
  using (revoked_at is null and private.can_read_document(document_id) and private.is_insider(document_id))
  with check (revoked_at is not null);

revoke {{if void_grant.link}}update, delete{{else}}insert, update{{end}} on public.share_links from anon, authenticated;
grant insert (document_id, expires_at), update (revoked_at) on public.share_links to authenticated;

create function public.open_link(p_token text) returns table (title text, body text)
language sql stable security definer set search_path = '' as $$
  select d.title, d.body
  from public.share_links l
  join public.documents d on d.id = l.document_id and d.status <> 'draft' and d.trashed_at is null
  where l.token = p_token and not private.is_embargoed(d.id)
    and {{if first_of_two}}coalesce(l.expires_at, l.revoked_at, 'infinity'){{else}}l.revoked_at is null and coalesce(l.expires_at, 'infinity'){{end}} > {{if time_zone.link}}timezone('utc', now()){{else}}now(){{end}}
    and private.can_open(d.project_id, l.created_by) and private.is_insider(d.id, l.created_by)
$$;
