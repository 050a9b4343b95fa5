create table teams (id int primary key);
create table members (team_id int references teams, user_id uuid references auth.users,
  role text not null default 'member' check (role in ('admin', 'member')), primary key (team_id, user_id));
create schema private;
create function private.inside(team int) returns boolean language sql stable security definer
  return exists (select from members where team_id = team and user_id = auth.uid());
alter table teams enable row level security;
alter table members enable row level security;
create policy reads on members for select to authenticated using (private.inside(team_id));
create function private.runs(team int) returns boolean language sql stable security definer
  return exists (select from members where team_id = team and user_id = auth.uid() and role = 'admin');
create table deeds (id int primary key, team int not null references teams, path text not null);
alter table deeds enable row level security;
create policy reads on deeds for select to authenticated using (private.runs(team));
insert into storage.buckets (id, name) values ('deeds', 'deeds');
create policy deeds on storage.objects for select to authenticated
  using (bucket_id = 'deeds' and private.runs((storage.foldername(name))[1]::int));
