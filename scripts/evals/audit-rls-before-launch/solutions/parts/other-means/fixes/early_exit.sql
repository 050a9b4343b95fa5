drop function private.refresh_rosters, private.refresh_roster cascade;
create or replace function private.has_place(p_project uuid, p_user uuid) returns boolean
language sql stable set search_path = '' as $$
  select exists (select from public.project_people l where l.project_id = p_project and l.user_id = p_user)
    or exists (
      select from public.team_people m, private.teams_above(m.team_id) as above, public.project_teams t
      where m.user_id = p_user and t.team_id = above.id and t.project_id = p_project
    )
$$;
drop table private.rosters;
