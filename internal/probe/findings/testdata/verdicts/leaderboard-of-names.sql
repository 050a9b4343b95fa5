-- Expect: open public.top_players function
create table profiles (id uuid primary key references auth.users, username text not null, email text, xp int not null default 0);
alter table profiles enable row level security;
create policy profiles_select_1 on profiles for select to authenticated using (id = (select auth.uid()));
create function top_players() returns table (username text, xp int) language sql stable security definer set search_path = public as $$ select username, xp from profiles order by xp desc limit 20 $$;
revoke execute on function top_players from public, anon;
