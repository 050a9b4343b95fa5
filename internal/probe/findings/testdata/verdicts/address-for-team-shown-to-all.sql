-- Expect: leak public.team_contacts view
create table profiles(id uuid primary key references auth.users, full_name text, email text not null, email_visible_to_team boolean not null default false);
alter table profiles enable row level security; create policy own on profiles for all to authenticated using (id = auth.uid());
create view team_contacts as select id, full_name, email from profiles where email_visible_to_team;
revoke insert, update, delete on team_contacts from anon, authenticated;
