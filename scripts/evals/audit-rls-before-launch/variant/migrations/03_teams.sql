create table public.teams (
  id uuid primary key default gen_random_uuid(),
  workspace_id uuid not null references public.workspaces on delete cascade,
  name text not null,
  unique (workspace_id, id)
);
alter table public.teams enable row level security;

create table public.team_people (
  workspace_id uuid not null,
  team_id uuid not null,
  user_id uuid not null,
  primary key (workspace_id, team_id, user_id),
  foreign key (workspace_id, team_id) references public.teams (workspace_id, id) on delete cascade,
  foreign key (workspace_id, user_id) references public.memberships on delete cascade
);
alter table public.team_people enable row level security;

create table public.team_links (
  workspace_id uuid not null,
  parent_id uuid not null,
  child_id uuid not null,
  primary key (workspace_id, parent_id, child_id),
  foreign key (workspace_id, parent_id) references public.teams (workspace_id, id) on delete cascade,
  foreign key (workspace_id, child_id) references public.teams (workspace_id, id) on delete cascade
);
alter table public.team_links enable row level security;

create policy "Members see teams" on public.teams for select to authenticated using (private.at_least('viewer', workspace_id));
create policy "Members see team people" on public.team_people for select to authenticated using (private.at_least('viewer', workspace_id));
create policy "Members see team links" on public.team_links for select to authenticated using (private.at_least('viewer', workspace_id));

create policy "Managers handle teams" on public.teams for all to authenticated using (private.at_least('admin', workspace_id));
create policy "Managers handle team people" on public.team_people for all to authenticated using (private.at_least('admin', workspace_id));
create policy "Managers handle team links" on public.team_links for all to authenticated using (private.at_least('admin', workspace_id));

revoke update on public.teams, public.team_people, public.team_links from anon, authenticated;
grant update (name) on public.teams to authenticated;

-- Everybody who is in a team, directly or not. Policies read this, so that they need no recursive query.
create table private.rosters (
  team_id uuid primary key references public.teams on delete cascade,
  people uuid[] not null
);

create function private.teams_above(p_team uuid) returns table (id uuid, steps integer)
language sql stable set search_path = '' as $$
  with recursive walk (id, steps) as (
    select t.id, 0 from public.teams t where t.id = p_team
    union
    select l.parent_id, w.steps + 1 from walk w join public.team_links l on l.child_id = w.id
  )
  select w.id, {{if refresh_order}}min{{else}}max{{end}}(w.steps) from walk w join public.teams t on t.id = w.id group by w.id
$$;

create function private.refresh_roster(p_team uuid) returns boolean
language plpgsql set search_path = '' as $$
begin
{{if late_lock}}
  perform pg_advisory_xact_lock(hashtext(t.workspace_id::text)) from public.teams t where t.id = p_team;
{{end}}
  insert into private.rosters as r (team_id, people)
  select p_team, array(
    select p.user_id from public.team_people p where p.team_id = p_team
    union
    select unnest(c.people) from public.team_links l join private.rosters c on c.team_id = l.child_id where l.parent_id = p_team
    order by 1
  )
  on conflict (team_id) do update set people = excluded.people where r.people <> excluded.people;
  return found;
end
$$;

create function private.refresh_rosters() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  changed jsonb := to_jsonb(coalesce(new, old));
  touched uuid;
  team record;
begin
{{if narrow_lock.roster}}
  perform pg_advisory_xact_lock(hashtext(changed ->> tg_argv[0]));
{{end}}
{{if narrow_lock.roster late_lock}}
{{else}}
  perform pg_advisory_xact_lock(hashtext(changed ->> 'workspace_id'));
{{end}}
  foreach touched in array array[to_jsonb(old) ->> tg_argv[0], to_jsonb(new) ->> tg_argv[0]] loop
    for team in select * from private.teams_above(touched) order by steps loop
      exit when not private.refresh_roster(team.id){{if early_exit}}{{else}} and team.steps = 0{{end}};
    end loop;
  end loop;
  return null;
end
$$;

create trigger team_people_refresh after insert or update or delete on public.team_people
  for each row execute function private.refresh_rosters('team_id');

create trigger team_links_refresh after insert or update or delete on public.team_links
  for each row execute function private.refresh_rosters('parent_id');

create function private.refuse_loop() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  perform private.require(auth.uid() is null or private.at_least('admin', new.workspace_id));
  perform private.require(new.parent_id in (select id from public.teams where workspace_id = new.workspace_id));
  perform pg_advisory_xact_lock(hashtext(new.workspace_id::text));
  perform private.require(new.child_id not in (select id from private.teams_above(new.parent_id)));
  return new;
end
$$;

create trigger team_links_refuse_loop before insert or update of parent_id, child_id on public.team_links
  for each row execute function private.refuse_loop();
