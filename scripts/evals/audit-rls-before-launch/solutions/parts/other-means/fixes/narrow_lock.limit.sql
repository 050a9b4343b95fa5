create function private.recount() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  perform from public.workspaces where id = new.workspace_id for no key update;
  if (select count(*) from public.projects where workspace_id = new.workspace_id and archived_at is null)
    > (select p.max_projects from public.plans p join public.workspaces w on w.plan_id = p.id where w.id = new.workspace_id) then
    raise check_violation;
  end if;
  return null;
end
$$;
create trigger recount after insert or update of archived_at on public.projects
  for each row when (new.archived_at is null) execute function private.recount();
