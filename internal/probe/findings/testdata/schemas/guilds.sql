-- A membership that ranks by a flag, and a tenant that a profile names.
create table guilds (id serial primary key, name text not null);
create table guild_users (guild int references guilds, who uuid references auth.users, is_admin boolean not null default false, primary key (guild, who));
create table scrolls (id serial primary key, guild int not null references guilds, author uuid references auth.users, title text not null);
create table notes (id serial primary key, scroll int not null references scrolls);
create table towns (id serial primary key, name text);
create table citizens (id uuid primary key references auth.users, town int references towns);
create table taxes (id serial primary key, town int not null references towns, amount int not null);
create function inside(g int) returns boolean language sql stable security definer as $$ select exists (select from public.guild_users where guild = g and who = auth.uid()) $$;
create function runs(g int) returns boolean language sql stable security definer as
  $$ select exists (select from public.guild_users where guild = g and who = auth.uid() and is_admin) $$;
create function recent() returns setof scrolls language sql security definer as $$ select * from public.scrolls where public.inside(guild) $$;
create function leave(g int) returns void language sql security definer as $$ delete from public.guild_users where guild = g and who = auth.uid() $$;
create function invite(g int, u uuid) returns void language sql security definer as $$ insert into public.guild_users select g, u where public.runs(g) $$;
do $$ declare t text; begin
  for t in select tablename from pg_tables where schemaname = 'public' loop execute format('alter table %I enable row level security', t); end loop;
end $$;
create policy see on guild_users for select using (inside(guild));
create policy manage on guild_users using (runs(guild));
create policy ours on scrolls using (inside(guild));
create policy own on citizens for select using (id = auth.uid());
create policy ours on taxes for select using (town = (select town from citizens where id = auth.uid()));

-- Run.
-- Expect: leak public.guild_users member_promote
create policy own on guild_users for update using (who = auth.uid()) with check (who = auth.uid() and inside(guild));
-- Expect: leak public.invite member_add
create or replace function invite(g int, u uuid) returns void language sql security definer as $$ insert into public.guild_users select g, u where public.inside(g) $$;
-- Expect: leak public.citizens join
create policy settle on citizens for insert with check (id = auth.uid());
-- Expect: leak public.take function_writes
create function take(s int, g int) returns void language sql security definer as $$ update public.scrolls set guild = g where id = s and public.inside(g) $$;

-- Run.
-- Expect: leak public.guild_users move
create policy own on guild_users for update using (who = auth.uid()) with check (who = auth.uid() and not is_admin);
