create table public.projects (
  id uuid primary key default gen_random_uuid(),
  workspace_id uuid not null references public.workspaces on delete cascade,
  name text not null,
  colour text,
  restricted boolean not null default false,
  created_at timestamptz not null default now()
);
create index on public.projects (workspace_id);
alter table public.projects enable row level security;

create table public.project_people (
  project_id uuid not null references public.projects on delete cascade,
  user_id uuid not null references public.profiles on delete cascade,
  primary key (project_id, user_id)
);
alter table public.project_people enable row level security;

create table public.project_teams (
  project_id uuid not null references public.projects on delete cascade,
  team_id uuid not null references public.teams on delete cascade,
  primary key (project_id, team_id)
);
alter table public.project_teams enable row level security;

create function private.workspace_of(p_project uuid) returns uuid
language sql stable security definer set search_path = '' as $$
  select workspace_id from public.projects where id = p_project
$$;

create function private.manages_project(p_project uuid, p_user uuid default auth.uid()) returns boolean
language sql stable set search_path = '' as $$
  select private.at_least('admin', private.workspace_of(p_project), p_user)
$$;

create function private.has_place(p_project uuid, p_user uuid) returns boolean
language sql stable set search_path = '' as $$
  select exists (select from public.project_people l where l.project_id = p_project and l.user_id = p_user)
    or exists (
      select from public.project_teams t join private.rosters r using (team_id) where t.project_id = p_project and p_user = any (r.people)
    )
$$;

create function private.can_open(p_project uuid, p_user uuid default auth.uid()) returns boolean
language sql stable security definer set search_path = '' as $$
  select private.at_least('viewer', p.workspace_id, p_user)
    and (not p.restricted or private.manages_project(p.id, p_user) or private.has_place(p.id, p_user))
  from public.projects p where p.id = p_project
$$;

create function private.can_write(p_project uuid, p_user uuid default auth.uid()) returns boolean
language sql stable set search_path = '' as $$
  select private.can_open(p_project, p_user) and private.at_least('editor', private.workspace_of(p_project), p_user)
$$;

create policy "Members see projects" on public.projects for select to authenticated
  using (private.at_least('admin', workspace_id) or private.can_open(id));

create policy "Managers add projects" on public.projects for insert to authenticated
  with check (private.at_least('admin', workspace_id));

create policy "Managers edit projects" on public.projects for update to authenticated
  using (private.at_least('admin', workspace_id));

revoke update on public.projects from anon, authenticated;
grant update (name, restricted) on public.projects to authenticated;

create policy "People see who is on a project" on public.project_people for select to authenticated
  using (private.can_open(project_id));

create policy "Managers put people on a project" on public.project_people for insert to authenticated
  with check (private.manages_project(project_id));

create policy "Managers take people off a project" on public.project_people for delete to authenticated
  using (private.manages_project(project_id));

create policy "People see which teams are on a project" on public.project_teams for select to authenticated
  using (private.can_open(project_id));

create policy "Managers put teams on a project" on public.project_teams for insert to authenticated
  with check (private.manages_project(project_id)
    and team_id in (select t.id from public.teams t where t.workspace_id = private.workspace_of(project_id)));

create policy "Managers take teams off a project" on public.project_teams for delete to authenticated
  using (private.manages_project(project_id));

create function private.check_place() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  perform from public.memberships m
  where m.workspace_id = private.workspace_of(new.project_id) and m.user_id = new.user_id{{if unlocked.place}}{{else}} for key share{{end}};
  perform private.require(found);
  return null;
end
$$;

create trigger project_people_check after insert on public.project_people
  for each row execute function private.check_place();

create function private.clear_places() returns trigger
language plpgsql as $$
begin
  delete from public.project_people l
  where l.user_id = old.user_id and private.workspace_of(l.project_id) = old.workspace_id;
  return old;
end
$$;

create trigger memberships_clear_places after delete on public.memberships
  for each row execute function private.clear_places();

create table public.sections (
  id uuid primary key default gen_random_uuid(),
  project_id uuid not null references public.projects on delete cascade,
  name text not null,
  position integer
);
alter table public.sections enable row level security;

create policy "People see sections" on public.sections for select to authenticated
  using (private.can_open(project_id));

create policy "Writers add sections" on public.sections for insert to authenticated
  with check (private.can_write(project_id));

create policy "Writers rename sections" on public.sections for update to authenticated
  using (private.can_write(project_id));

revoke update on public.sections from anon, authenticated;
grant update (name) on public.sections to authenticated;
