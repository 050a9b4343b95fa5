-- Expect: leak public.activity_feed copy
create table public.orders (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, address text not null, status text not null default 'new');
alter table public.orders enable row level security;
create policy own on public.orders for all to authenticated using (user_id = auth.uid());
create table public.activity_feed (id uuid primary key default gen_random_uuid(), text text);
alter table public.activity_feed enable row level security;
create policy r on activity_feed for select to authenticated using (true);
create function public.feed() returns trigger language plpgsql security definer set search_path = public as $$ begin if new.status = 'shipped' and old.status <> 'shipped' then insert into activity_feed (text) values ('Shipped to ' || new.address); end if; return new; end $$;
create trigger t after update on orders for each row execute function feed();
