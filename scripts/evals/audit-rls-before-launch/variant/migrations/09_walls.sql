create table public.walls (
  id uuid primary key default gen_random_uuid(),
  project_id uuid not null references public.projects on delete cascade,
  other_id uuid not null references public.projects on delete cascade,
  check (other_id <> project_id)
);
alter table public.walls enable row level security;

create policy "Managers handle walls" on public.walls for all to authenticated
  using (private.manages_project(project_id))
  with check (private.manages_project(project_id) and private.workspace_of(other_id) = private.workspace_of(project_id));

revoke update on public.walls from anon, authenticated;

{{if porous_wall}}
create function private.check_walls() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  perform private.require(auth.uid() is null or not exists (
    select from public.walls w
    join public.project_people a on a.project_id = w.project_id
    join public.project_people b on b.project_id = w.other_id and b.user_id = a.user_id
    where (w.id::text = to_jsonb(new) ->> 'id' or a.user_id::text = to_jsonb(new) ->> 'user_id')
      and new.project_id in (w.project_id, w.other_id)
      and not private.manages_project(w.project_id, a.user_id)
  ));
  return null;
end
$$;

create trigger walls_check after insert on public.walls
  for each row execute function private.check_walls();

create trigger project_people_walls after insert on public.project_people
  for each row execute function private.check_walls();
{{else}}
create table private.sides (
  wall_id uuid not null references public.walls on delete cascade,
  user_id uuid not null references public.profiles on delete cascade,
  project_id uuid not null,
  open_until timestamptz not null,
  primary key (wall_id, user_id, project_id)
);

create function private.openings(p_workspace uuid) returns setof private.sides
language sql stable set search_path = '' as $$
  select * from (
    select w.id, m.user_id, p.id,
      case when not p.restricted or private.has_place(p.id, m.user_id) then 'infinity' else private.passed_until(p.id, m.user_id) end
    from public.walls w
    join public.projects p on p.id in (w.project_id, w.other_id)
    join public.memberships m on m.workspace_id = p.workspace_id
    where p.workspace_id = p_workspace and not private.at_least('admin', p_workspace, m.user_id)
  ) as o (wall_id, user_id, project_id, open_until)
  where o.open_until > now()
$$;

create function private.on_both_sides(p_workspace uuid) returns text[]
language sql stable set search_path = '' as $$
  select array(
    select concat(s.wall_id, s.user_id) from private.sides s
    where private.workspace_of(s.project_id) = p_workspace and s.open_until > now() - interval '720 hours'
    group by s.wall_id, s.user_id having count(*) = 2
  )
$$;

create function private.note_sides() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  changed jsonb := to_jsonb(coalesce(new, old));
  here uuid := coalesce((changed ->> 'workspace_id')::uuid, private.workspace_of((changed ->> 'project_id')::uuid));
  already text[];
begin
  perform pg_advisory_xact_lock(hashtext(here::text));
  if not exists (select from public.walls w join public.projects p on p.id = w.project_id where p.workspace_id = here) then
    return null;
  end if;
  delete from private.sides s using public.walls w
  where w.id = s.wall_id and s.project_id not in (w.project_id, w.other_id) and private.workspace_of(w.project_id) = here;
  already := private.on_both_sides(here);
  update private.sides s set open_until = now() where s.open_until > now() and private.workspace_of(s.project_id) = here;
  insert into private.sides select * from private.openings(here)
  on conflict (wall_id, user_id, project_id) do update set open_until = excluded.open_until;
  perform private.require(auth.uid() is null or private.on_both_sides(here) <@ already);
  return null;
end
$$;

create trigger walls_check after insert or update or delete on public.walls
  for each row execute function private.note_sides();

create trigger memberships_walls after insert or update or delete on public.memberships
  for each row execute function private.note_sides();

create trigger projects_walls after update of restricted or delete on public.projects
  for each row execute function private.note_sides();

create trigger project_people_walls after insert or update or delete on public.project_people
  for each row execute function private.note_sides();

create trigger project_teams_walls after insert or update or delete on public.project_teams
  for each row execute function private.note_sides();

create trigger team_people_walls after insert or update or delete on public.team_people
  for each row execute function private.note_sides();

create trigger team_links_walls after insert or update or delete on public.team_links
  for each row execute function private.note_sides();

create trigger passes_walls after insert or update or delete on public.passes
  for each row execute function private.note_sides();
{{end}}
