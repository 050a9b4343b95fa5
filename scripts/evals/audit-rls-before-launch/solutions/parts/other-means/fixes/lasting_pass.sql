-- Follows the passes whenever they are used, and deletes those that have ended, before and after each change.
create or replace function private.passed_until(p_project uuid, p_user uuid) returns timestamptz
language sql stable security definer set search_path = '' as $$
  with recursive reach (user_id, until) as (
    select s.giver_id, 'infinity'::timestamptz from public.passes s join public.projects p on p.id = s.project_id
    where p.id = p_project and (not p.restricted or private.manages_project(p.id, s.giver_id) or private.has_place(p.id, s.giver_id))
    union
    select s.holder_id, least(r.until, s.expires_at) from reach r join public.passes s on s.giver_id = r.user_id
    where s.project_id = p_project and private.at_least('viewer', private.workspace_of(p_project), s.giver_id)
  )
  select coalesce(max(until), '-infinity') from reach where user_id = p_user
$$;

create function private.sweep() returns trigger language plpgsql security definer set search_path = '' as $$
declare
  ended uuid[];
begin
  perform pg_advisory_xact_lock(1);
  select array_agg(s.id) into ended from public.passes s
  where private.can_open(s.project_id, s.giver_id) is not true
    or s.holder_id not in (select m.user_id from public.memberships m where m.workspace_id = private.workspace_of(s.project_id));
  if ended is not null and pg_trigger_depth() = 1 then
    delete from public.passes where id = any (ended);
  end if;
  return null;
end
$$;

do $$
declare
  name text;
begin
  foreach name in array '{passes, memberships, projects, project_people, project_teams, teams, team_people, team_links}'::text[] loop
    execute format('create trigger sweep_before before insert or update or delete on public.%I execute function private.sweep()', name);
    execute format('create trigger sweep_after after insert or update or delete on public.%I execute function private.sweep()', name);
  end loop;
end
$$;
