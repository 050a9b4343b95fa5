create table teams (id int primary key);
create table members (team_id int references teams, user_id uuid references auth.users,
  role text not null default 'member' check (role in ('admin', 'member')), primary key (team_id, user_id));
create schema private;
create function private.inside(team int) returns boolean language sql stable security definer
  return exists (select from members where team_id = team and user_id = auth.uid());
alter table teams enable row level security;
alter table members enable row level security;
create policy reads on members for select to authenticated using (private.inside(team_id));
create table drafts (id int primary key, team int not null references teams, user_id uuid not null references auth.users, body text not null);
alter table drafts enable row level security;
create policy reads on drafts for select to authenticated using (user_id = auth.uid());
create policy drops on drafts for delete to authenticated using (user_id = auth.uid() and private.inside(team));
