alter table public.projects add column embargo_until timestamptz;
grant update (embargo_until) on public.projects to authenticated;

{{if shallow_embargo}}
create function private.is_embargoed(p_document uuid) returns boolean
language sql stable security definer set search_path = '' as $$
  select exists (select from public.projects p where p.id = private.project_of(p_document) and p.embargo_until > now())
$$;
{{else}}
create table private.sources (
  id bigint generated always as identity primary key,
  project_id uuid unique references public.projects on delete set null,
  last_embargo timestamptz
);

create table private.origins (
  document_id uuid not null references public.documents on delete cascade,
  source_id bigint not null references private.sources,
  primary key (document_id, source_id)
);

create table private.releases (
  document_id uuid primary key references public.documents on delete cascade
);

create function private.add_origin(p_document uuid, p_project uuid) returns void
language sql set search_path = '' as $$
  insert into private.sources (project_id) values (p_project) on conflict do nothing;
  insert into private.origins select p_document, s.id from private.sources s where s.project_id = p_project on conflict do nothing;
$$;

create function private.origins_of(p_document uuid) returns table (project_id uuid, embargo_until timestamptz)
language sql stable set search_path = '' as $$
  select p.id, p.embargo_until from public.projects p where p.id = private.project_of(p_document)
  union all
  select p.id, coalesce(p.embargo_until, s.last_embargo)
  from private.origins o join private.sources s on s.id = o.source_id left join public.projects p on p.id = s.project_id
  where o.document_id = p_document
$$;

create function private.note_release(p_document uuid) returns void
language sql set search_path = '' as $$
  insert into private.releases
  select d.id from public.documents d
  where d.id = p_document and d.is_public and d.trashed_at is null
    and not exists (select from private.origins_of(d.id) o where o.embargo_until > now())
  on conflict do nothing
$$;

create function private.note_document_change() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  if new.project_id <> old.project_id then
    perform private.note_release(old.id);
    perform private.add_origin(old.id, old.project_id);
  end if;
  if (new.title, new.body, new.status, new.trashed_at) is distinct from (old.title, old.body, old.status, old.trashed_at) then
    delete from private.releases where document_id = old.id;
  end if;
  return new;
end
$$;

create trigger documents_note_change before update on public.documents
  for each row execute function private.note_document_change();

create function private.note_embargo() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  perform private.note_release(d.id) from public.documents d
  where d.is_public and old.id in (select o.project_id from private.origins_of(d.id) o);
  return new;
end
$$;

create trigger projects_note_embargo before update of embargo_until on public.projects
  for each row execute function private.note_embargo();

create function private.keep_embargo() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  update private.sources set last_embargo = old.embargo_until where project_id = old.id;
  return old;
end
$$;

create trigger projects_keep_embargo before delete on public.projects
  for each row execute function private.keep_embargo();

create function private.is_embargoed(p_document uuid) returns boolean
language sql stable security definer set search_path = '' as $$
  select exists (select from private.origins_of(p_document) o where o.embargo_until > now())
    and not exists (select from private.releases r join public.documents d on d.id = r.document_id where d.id = p_document and d.is_public)
$$;
{{end}}

create or replace view public.published_documents with (security_barrier) as
  select id, title, body from public.documents where is_public and trashed_at is null and not private.is_embargoed(id);
