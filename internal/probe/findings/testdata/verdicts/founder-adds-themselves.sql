create table teams (id uuid primary key default gen_random_uuid(), name text, created_by uuid not null references auth.users on delete cascade);
alter table teams enable row level security;
create policy teams_all_2 on teams for all to authenticated using (created_by=(select auth.uid())) with check (created_by=(select auth.uid()));
create table team_members (team_id uuid not null references teams on delete cascade, user_id uuid not null references auth.users on delete cascade, role text not null default 'member' check(role in ('owner','member')), primary key(team_id,user_id));
alter table team_members enable row level security;
create policy team_members_select_4 on team_members for select to authenticated using (user_id=(select auth.uid()));
create policy team_members_insert_5 on team_members for insert to authenticated with check (user_id=(select auth.uid()) and exists(select 1 from teams t where t.id=team_id and t.created_by=(select auth.uid())));
