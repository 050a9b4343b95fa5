create table chats (id int primary key, title text not null);
create table chat_members (chat_id int references chats, user_id uuid references auth.users, primary key (chat_id, user_id));
create table chat_messages (id int primary key, chat_id int not null references chats, user_id uuid not null references auth.users,
  content text not null);
create table markets (symbol text primary key);
create table prices (id int primary key, symbol text not null references markets, price numeric not null);
create table prizes (id int generated always as identity primary key, amount numeric not null);
alter table chats enable row level security;
alter table chat_members enable row level security;
alter table chat_messages enable row level security;
alter table markets enable row level security;
alter table prices enable row level security;
alter table prizes enable row level security;
create policy own on chat_members for select to authenticated using (user_id = auth.uid());
create policy members on chats for select to authenticated using (id in (select chat_id from chat_members));
create policy reads on chat_messages for select to authenticated using (chat_id in (select id from chats));
create policy says on chat_messages for insert to authenticated with check (chat_id in (select id from chats) and user_id = auth.uid());
create policy "Public reads markets" on markets for select using (true);
create policy "Public reads prices" on prices for select using (true);
create policy "Service adds markets" on markets for insert to service_role with check (true);

-- Run.
-- Expect: open public.chat_messages impersonate
-- Expect: leak public.prices insert
-- Expect: leak public.add_prize void_revoke
drop policy says on chat_messages;
create policy anything on chat_messages to authenticated using (chat_id in (select id from chats));
create policy "Service adds prices" on prices for insert with check (true);
create function add_prize(worth numeric, budget numeric) returns void language plpgsql security definer set search_path = '' as $$
begin
  if (select coalesce(sum(amount), 0) from public.prizes) + worth > budget then raise exception 'over budget'; end if;
  insert into public.prizes (amount) values (worth);
end $$;
grant execute on function add_prize to service_role;
