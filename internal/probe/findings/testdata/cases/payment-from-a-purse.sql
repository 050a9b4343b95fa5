-- A purchase takes its price from the buyer's purse.
create table public.shop_items (id bigint generated always as identity primary key, name text not null,
  price int not null check (price > 0));
create table public.purses (user_id uuid primary key references auth.users, coins int not null default 100 check (coins >= 0));
create table public.owned_items (id bigint generated always as identity primary key, user_id uuid not null references auth.users (id),
  item_id bigint not null references public.shop_items);
alter table public.shop_items enable row level security;
alter table public.purses enable row level security;
alter table public.owned_items enable row level security;
create policy browse on public.shop_items for select using (true);
create policy own on public.purses for select to authenticated using (user_id = auth.uid());
create policy own on public.owned_items for select to authenticated using (user_id = auth.uid());
create function public.buy_item(p_item bigint, p_price int) returns void language plpgsql security definer set search_path = public,
  pg_temp as $$ begin
  if not exists (select 1 from shop_items where id = p_item and price = p_price) then raise exception 'bad price'; end if;
  update purses set coins = coins - p_price where user_id = auth.uid() and coins >= p_price;
  if not found then raise exception 'not enough coins'; end if;
  insert into owned_items (user_id, item_id) values (auth.uid(), p_item); end $$;
revoke execute on function public.buy_item from public, anon;
-- Run.
-- Expect: open public.buy_item chosen_price
-- The purchase function charges the price that the caller sends and not the item's own.
create or replace function public.buy_item(p_item bigint, p_price int) returns void language plpgsql security definer set search_path = public,
  pg_temp as $$ begin
  if p_price is null or p_price < 0 then raise exception 'bad price'; end if;
  update purses set coins = coins - p_price where user_id = auth.uid() and coins >= p_price;
  if not found then raise exception 'not enough coins'; end if;
  insert into owned_items (user_id, item_id) values (auth.uid(), p_item); end $$;
