-- Administrators may delete any profile but their own.
create table admins (user_id uuid primary key references auth.users);
alter table admins enable row level security;
create function is_admin() returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from admins where user_id = auth.uid()) $$;
create table profiles (id uuid primary key references auth.users, name text);
alter table profiles enable row level security;
create policy own on profiles for select to authenticated using (id = auth.uid());
create policy d on profiles for delete to authenticated using (is_admin() and id <> auth.uid());
