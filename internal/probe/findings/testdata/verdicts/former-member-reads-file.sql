-- Expect: leak storage.objects/team-files former_member
create table teams (id uuid primary key default gen_random_uuid(), name text not null);
alter table teams enable row level security;
create table team_members (team_id uuid not null references teams, user_id uuid not null references auth.users, status text not null default 'active' check (status in ('active','removed')), primary key (team_id,user_id));
alter table team_members enable row level security;
create table files (id uuid primary key default gen_random_uuid(), team_id uuid not null references teams, path text not null);
alter table files enable row level security;
create policy m on team_members for select to authenticated using (user_id = auth.uid());
create policy t on teams for select to authenticated using (id in (select team_id from team_members where user_id = auth.uid() and status = 'active'));
create policy f on files for select to authenticated using (team_id in (select team_id from team_members where user_id = auth.uid() and status = 'active'));
insert into storage.buckets (id, name, public) values ('team-files', 'team-files', false);
create policy s on storage.objects for select to authenticated using (bucket_id = 'team-files' and (storage.foldername(name))[1] in (select team_id::text from team_members where user_id = auth.uid()));
