create table profiles (id uuid primary key references auth.users, username text, email text, show_email boolean not null default false);
alter table profiles enable row level security;
create policy profiles_select_2 on profiles for select to authenticated using (id=(select auth.uid()));
create view profile_contacts as select id,username,email from profiles where show_email;
revoke all on profile_contacts from anon, authenticated; grant select on profile_contacts to authenticated;
