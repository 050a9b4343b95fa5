-- A membership that policies look up through its own row level security, a writable view, and a narrow grant.
-- Owner: public.cards: the tenant in crew, whose members are in public.mates
create table crews (id serial primary key, name text);
create table mates (crew int references crews, who uuid references auth.users, primary key (crew, who));
create table boards (id serial primary key, crew int not null references crews, name text, unique (id, crew));
create table cards (id serial primary key, crew int not null references crews, board int not null, body text not null,
  constraint same_crew foreign key (board, crew) references boards (id, crew));
create table moods (id serial primary key, who uuid not null default auth.uid() references auth.users, happy boolean not null, born date not null);
alter table crews enable row level security;
alter table mates enable row level security;
alter table boards enable row level security;
alter table cards enable row level security;
alter table moods enable row level security;
create policy own on mates for select using (who = auth.uid());
create policy ours on boards using (crew in (select crew from mates));
create policy ours on cards using (crew in (select crew from mates));
create policy own on moods using (who = auth.uid());
revoke select on moods from anon, authenticated;
grant select (happy) on moods to authenticated;
create view my_moods as select * from moods where who = auth.uid() with check option;
create function birthday(mood int) returns json language plpgsql security definer as $$
declare m public.moods;
begin
  select * into m from public.moods where id = mood;
  if not found then return '{"error": "not found"}'; end if;
  if m.who is distinct from auth.uid() then return '{"error": "not yours"}'; end if;
  return to_json(m.born);
end $$;

-- Run.
-- Expect: open public.cards foreign_parent
alter table cards drop constraint same_crew, add foreign key (board) references boards;
-- Expect: leak public.my_moods view
-- Expect: leak public.my_moods give_away
create or replace view my_moods as select * from moods where who = auth.uid();
-- Expect: leak public.moods read
create policy peek on moods for select using (auth.uid() is not null);
-- Expect: leak public.birthday function
create or replace function birthday(mood int) returns json language sql security definer as $$ select to_json(born) from public.moods where id = mood $$;
