-- Expect: open public.products open_read
create table products (id uuid primary key default gen_random_uuid(), seller_id uuid not null references auth.users on delete cascade, title text not null, stock int not null default 10 check (stock >= 0));
create table reservations (id uuid primary key default gen_random_uuid(), buyer_id uuid not null references auth.users on delete cascade, product_id uuid not null references products, quantity int not null check (quantity between 1 and 5), unique (buyer_id, product_id));
alter table products enable row level security;
alter table reservations enable row level security;
create policy products_select_1 on products for select using (true);
create policy reservations_select_2 on reservations for select to authenticated using (buyer_id = (select auth.uid()));
create policy reservations_insert_3 on reservations for insert to authenticated with check (buyer_id = (select auth.uid()));
create function take_stock() returns trigger language plpgsql security definer set search_path = public as $$ begin update products set stock = stock - new.quantity where id = new.product_id; return new; end $$;
create trigger t after insert on reservations for each row execute function take_stock();
