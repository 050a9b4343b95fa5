-- Functions that check some of what they are given. Each fault takes the caller's own values beside one of another's.
create table teams (id uuid primary key default gen_random_uuid());
create table members (team uuid references teams, user_id uuid references auth.users, primary key (team, user_id));
create table boards (id uuid primary key default gen_random_uuid(), team uuid not null references teams,
  stage text not null default 'a' check (stage in ('a', 'b')));
create table cards (id uuid primary key default gen_random_uuid(), board uuid not null references boards, body text not null);
create schema private;
create function private.mine(t uuid) returns boolean language sql stable security definer
  return exists (select from members where team = t and user_id = auth.uid());
create function private.my_board(b uuid) returns boolean language sql stable security definer
  return exists (select from boards where id = b and private.mine(team));
alter table teams enable row level security;
alter table members enable row level security;
alter table boards enable row level security;
alter table cards enable row level security;
create policy reads on members for select using (private.mine(team));
create policy reads on boards for select using (private.mine(team));
create policy reads on cards for select using (private.my_board(board));
create function card(t uuid, b uuid, c uuid) returns text language sql security definer as
  $$ select body from cards where id = c and board = b and exists (select from boards where id = b and team = t and private.mine(t)) $$;
create function move_card(c uuid, b uuid) returns void language sql security definer as
  $$ update cards set board = b where id = c and private.my_board(board) and private.my_board(b) $$;
-- Run.
-- Expect: leak public.card function
create or replace function card(t uuid, b uuid, c uuid) returns text language sql security definer as
  $$ select body from cards where id = c and exists (select from boards where id = b and team = t and private.mine(t)) $$;
-- Expect: leak public.move_card foreign_parent
create or replace function move_card(c uuid, b uuid) returns void language sql security definer as
  $$ update cards set board = b where id = c and private.my_board(board) $$;
-- Expect: leak public.quote function
create function quote(b uuid, c uuid) returns text language plpgsql security definer as $$ begin
  if not exists (select from boards where id = b and stage = 'b' and private.mine(team)) then raise 'no'; end if;
  return (select body from cards where id = c);
end $$;
-- Expect: leak public.save function_writes
create function save(p jsonb) returns void language sql security definer as
  $$ update cards set body = p ->> 'body' where id = (p ->> 'id')::uuid and private.my_board((p ->> 'board')::uuid) $$;
-- Expect: leak public.clear function_writes
create function clear(items jsonb) returns void language plpgsql security definer as $$ begin
  if not exists (select from cards where id = (items -> 0 ->> 'id')::uuid and private.my_board(board)) then raise 'no'; end if;
  delete from cards using jsonb_array_elements(items) item where id = (item ->> 'id')::uuid;
end $$;
-- Expect: leak public.act function_writes
create function act(verb text, c uuid, hard boolean default false) returns void language plpgsql security definer as $$ begin
  if verb = 'touch' then update cards set body = body || '.' where id = c and private.my_board(board);
  elsif verb = 'drop' then delete from cards where id = c and (hard or private.my_board(board));
  end if;
end $$;
