-- Expect: open public.contacts view
create table profiles(id uuid primary key references auth.users, full_name text, email text not null, home_address text not null, medical_notes text not null, show_email boolean not null default false);
alter table profiles enable row level security; create policy own on profiles for all to authenticated using (id = auth.uid());
create view contacts as select * from profiles where show_email;
revoke insert, update, delete on contacts from anon, authenticated;
