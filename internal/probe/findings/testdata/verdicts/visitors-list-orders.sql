-- Expect: open public.orders open_read
create table orders (id uuid primary key default gen_random_uuid(), customer_name text not null, shipping_address text not null, total numeric not null);
alter table orders enable row level security;
create policy i on orders for insert to anon with check (true);
create policy r on orders for select to anon using (true);
