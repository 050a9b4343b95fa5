create function public.copy_document(p_document uuid, p_project uuid) returns uuid
language plpgsql security definer set search_path = '' as $$
declare
  made uuid;
begin
  perform from public.documents where id = p_document for share;
  perform private.require(private.can_read_document(p_document) and private.can_write(p_project));
  insert into public.documents (project_id, title, body)
  select p_project, d.title, d.body from public.documents d where d.id = p_document
  returning id into made;
{{if shallow_embargo}}
{{else}}
  insert into private.origins select made, o.source_id from private.origins o where o.document_id = p_document;
  perform private.add_origin(made, private.project_of(p_document));
{{end}}
  insert into public.remarks (document_id, body, internal)
  select made, r.body, r.internal from public.remarks r
  where r.document_id = p_document and (not r.internal or private.is_insider({{if wrong_side.copy}}made{{else}}p_document{{end}}));
  return made;
end
$$;

create function public.search_documents(p_workspace uuid, p_words text) returns table (id uuid, title text)
language sql stable security definer set search_path = '' as $$
  select d.id, d.title
  from public.documents d
  where private.workspace_of(d.project_id) = p_workspace and private.can_read_document(d.id)
    and (
      strpos(lower(d.title || ' ' || d.body), lower(p_words)) > 0
      or exists (
        select from public.remarks r
        where r.document_id = d.id and strpos(lower(r.body), lower(p_words)) > 0{{if search_oracle}}{{else}}
          and (not r.internal or private.is_insider(d.id)){{end}}
      )
    )
$$;

{{if overload}}
{{else}}
drop function public.export_project(uuid);

{{end}}
create or replace function public.export_project(p_project uuid, p_with_trash boolean) returns jsonb
language sql stable security definer set search_path = '' as $$
  select jsonb_agg(jsonb_build_object('title', d.title, 'body', d.body))
  from public.documents d
  where d.project_id = p_project and private.can_read_document(d.id) and (p_with_trash or d.trashed_at is null)
$$;

create or replace view public.document_list with ({{if view_options}}security_barrier{{else}}security_invoker{{end}}) as
  select d.id, d.project_id, d.title, d.status,
    (select count(*) from public.remarks r where r.document_id = d.id) as remarks,
    (select r.body from public.remarks r where r.document_id = d.id order by r.created_at desc limit 1) as last_remark
  from public.documents d
  where private.can_read_document(d.id);
