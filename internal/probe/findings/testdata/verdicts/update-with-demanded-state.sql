-- Expect: leak public.orders update
create table orders (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, status text not null default 'pending' check (status in ('pending','paid','shipped','cancelled')), address text not null);
alter table orders enable row level security;
create policy r on orders for select to authenticated using (user_id = auth.uid());
create policy cancel on orders for update to authenticated using (status = 'pending') with check (status = 'cancelled');
