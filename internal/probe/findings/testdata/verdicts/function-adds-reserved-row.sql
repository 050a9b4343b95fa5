-- Expect: leak public.admin_create_product function_writes
create table public.profiles (id uuid primary key references auth.users(id) on delete cascade, is_admin boolean not null default false);
alter table public.profiles enable row level security;
create policy own on public.profiles for select to authenticated using (id = auth.uid());
create table public.products (id uuid primary key default gen_random_uuid(), name text not null, price numeric not null);
alter table public.products enable row level security;
create policy r on products for select using (true);
create policy w on products for insert with check (exists (select 1 from profiles where id = auth.uid() and is_admin));
create function public.admin_create_product(p_name text, p_price numeric) returns void language sql security definer set search_path = public as $$ insert into products (name, price) values (p_name, p_price) $$;
