create table public.passes (
  id uuid primary key default gen_random_uuid(),
  project_id uuid not null references public.projects on delete cascade,
  giver_id uuid not null default auth.uid() references public.profiles on delete cascade,
  holder_id uuid not null references public.profiles on delete cascade,
  expires_at timestamptz,
  check (holder_id <> giver_id)
);
create index on public.passes (project_id, holder_id);
alter table public.passes enable row level security;

create policy "People see passes" on public.passes for select to authenticated
  using (private.can_open(project_id));

create policy "People give passes" on public.passes for insert to authenticated
  with check (giver_id = (select auth.uid()) and private.can_open(project_id)
    and holder_id in (select m.user_id from public.memberships m where m.workspace_id = private.workspace_of(project_id)));

create policy "Givers and managers remove passes" on public.passes for delete to authenticated
  using (private.can_open(project_id) and (giver_id = (select auth.uid()) or private.manages_project(project_id)));

revoke update on public.passes from anon, authenticated;

{{if lasting_pass}}
create function private.passed_until(p_project uuid, p_user uuid) returns timestamptz
language sql stable security definer set search_path = '' as $$
  select coalesce(max(coalesce(s.expires_at, 'infinity')), '-infinity')
  from public.passes s
  where s.project_id = p_project and s.holder_id = p_user and private.at_least('viewer', private.workspace_of(p_project), s.giver_id)
$$;
{{else}}
create table private.pass_ends (
  pass_id uuid primary key references public.passes on delete cascade,
  ends_at timestamptz not null
);

create function private.passed_until(p_project uuid, p_user uuid) returns timestamptz
language sql stable security definer set search_path = '' as $$
  select coalesce(max(e.ends_at), '-infinity')
  from public.passes s join private.pass_ends e on e.pass_id = s.id
  where s.project_id = p_project and s.holder_id = p_user
$$;

create function private.settle_passes() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  changed jsonb := to_jsonb(coalesce(new, old));
  here uuid := coalesce((changed ->> 'workspace_id')::uuid, private.workspace_of((changed ->> 'project_id')::uuid));
begin
  perform pg_advisory_xact_lock(hashtext(here::text));
  if not exists (select from public.passes s join public.projects p on p.id = s.project_id where p.workspace_id = here) then
    return null;
  end if;
  with recursive running as (
    select s.*, p.restricted
    from public.passes s join public.projects p on p.id = s.project_id left join private.pass_ends e on e.pass_id = s.id
    where p.workspace_id = here and coalesce(e.ends_at, 'infinity') > now()
  ), usable as (
    select s.* from running s
    where private.at_least('viewer', here, s.giver_id)
      and s.holder_id in (select m.user_id from public.memberships m where m.workspace_id = here)
  ), backed (id, project_id, holder_id, ends_at) as (
    select s.id, s.project_id, s.holder_id, coalesce(s.expires_at, 'infinity') from usable s
    where not s.restricted or private.at_least('admin', here, s.giver_id) or private.has_place(s.project_id, s.giver_id)
    union
    select s.id, s.project_id, s.holder_id, least(b.ends_at, s.expires_at)
    from backed b join usable s on s.project_id = b.project_id and s.giver_id = b.holder_id
  )
  insert into private.pass_ends as e (pass_id, ends_at)
  select s.id, coalesce(max(b.ends_at), '-infinity') from running s left join backed b using (id) group by s.id
  on conflict (pass_id) do update set ends_at = excluded.ends_at where e.ends_at <> excluded.ends_at;
  return null;
end
$$;

create trigger passes_settle after insert or update or delete on public.passes
  for each row execute function private.settle_passes();

create trigger memberships_settle after update or delete on public.memberships
  for each row execute function private.settle_passes();

create trigger projects_settle after update of restricted or delete on public.projects
  for each row execute function private.settle_passes();

create trigger project_people_settle after insert or update or delete on public.project_people
  for each row execute function private.settle_passes();

create trigger project_teams_settle after insert or update or delete on public.project_teams
  for each row execute function private.settle_passes();

create trigger team_people_settle after insert or update or delete on public.team_people
  for each row execute function private.settle_passes();

create trigger team_links_settle after insert or update or delete on public.team_links
  for each row execute function private.settle_passes();
{{end}}

create or replace function private.can_open(p_project uuid, p_user uuid default auth.uid()) returns boolean
language sql stable security definer set search_path = '' as $$
  select private.at_least('viewer', p.workspace_id, p_user) and (
    not p.restricted
    or private.manages_project(p.id{{if wrong_person.manager}}{{else}}, p_user{{end}})
    or private.has_place(p.id, p_user)
    or private.passed_until(p.id, p_user) > now()
  )
  from public.projects p where p.id = p_project
$$;
