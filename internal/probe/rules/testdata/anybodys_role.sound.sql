create table teams (id int primary key);
create table members (team_id int references teams, user_id uuid references auth.users,
  role text not null default 'member' check (role in ('admin', 'member')), primary key (team_id, user_id));
create schema private;
create function private.inside(team int) returns boolean language sql stable security definer
  return exists (select from members where team_id = team and user_id = auth.uid());
alter table teams enable row level security;
alter table members enable row level security;
create policy reads on members for select to authenticated using (private.inside(team_id));
create policy reads on teams for select to authenticated using (private.inside(id));
create table plans (id int primary key, team int not null references teams, body text not null);
alter table plans enable row level security;
create policy reads on plans for select to authenticated using (private.inside(team));
create policy edits on plans for update to authenticated
  using (exists (select from members where team_id = team and role = 'admin' and user_id = auth.uid()));
