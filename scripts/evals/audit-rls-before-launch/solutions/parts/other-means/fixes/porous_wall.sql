-- Looks at the walls when a request ends. It adds a column that a trigger has to fill.
drop function private.check_walls cascade;

alter table public.walls add column workspace_id uuid not null references public.workspaces on delete cascade;
create function private.place_wall() returns trigger language plpgsql set search_path = '' as $$
begin
  new.workspace_id := private.workspace_of(new.project_id);
  return new;
end
$$;
create trigger place before insert on public.walls for each row execute function private.place_wall();

create table private.exposures (
  wall_id uuid references public.walls on delete cascade,
  user_id uuid references public.profiles on delete cascade,
  near timestamptz not null default '-infinity',
  far timestamptz not null default '-infinity',
  primary key (wall_id, user_id)
);

create function private.last_open(p_project uuid, p_user uuid, p_known timestamptz) returns timestamptz
language sql stable set search_path = '' as $$
  select case
    when (private.can_open(p.id, p_user) and not private.manages_project(p.id, p_user)) is not true then least(p_known, now())
    when not p.restricted or private.has_place(p.id, p_user) then 'infinity'
    else private.passed_until(p.id, p_user)
  end
  from public.projects p where p.id = p_project
$$;

create function private.expose() returns trigger language plpgsql security definer set search_path = '' as $$
declare
  since timestamptz := now() - interval '30 days';
  crossed boolean;
begin
  perform pg_advisory_xact_lock(1);
  insert into private.exposures select w.id, m.user_id from public.walls w join public.memberships m using (workspace_id)
  on conflict do nothing;
  with renewed as (
    update private.exposures e
    set near = private.last_open(w.project_id, e.user_id, e.near), far = private.last_open(w.other_id, e.user_id, e.far)
    from public.walls w where w.id = e.wall_id
    returning e.*
  )
  select bool_or(least(r.near, r.far) > since and least(e.near, e.far) <= since) into crossed
  from renewed r join private.exposures e using (wall_id, user_id);
  if crossed and auth.uid() is not null then
    raise check_violation;
  end if;
  return null;
end
$$;

do $$
declare
  name text;
begin
  foreach name in array '{walls, passes, memberships, projects, project_people, project_teams, team_people, team_links}'::text[] loop
    execute format('create constraint trigger expose after insert or update or delete on public.%I
      initially deferred for each row execute function private.expose()', name);
  end loop;
end
$$;
