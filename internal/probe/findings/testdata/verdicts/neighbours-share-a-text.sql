create table profiles (id uuid primary key references auth.users, display_name text not null, bio text, city text,
  looking boolean not null default false, lat float8, lng float8);
alter table profiles enable row level security;
create policy profiles_all_1 on profiles for all to authenticated using (id = (select auth.uid()));
create function people_in_my_city() returns table (id uuid, display_name text, bio text)
  language sql stable security definer set search_path = public as $$ select p.id, p.display_name,
  p.bio from profiles p join profiles me on me.id = auth.uid() where p.looking and p.city = me.city and p.id <> me.id $$;
revoke execute on function people_in_my_city from public, anon;
