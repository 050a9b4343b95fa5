-- Expect: open public.customers_in_area function
create table public.customers (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, full_name text not null, phone text, street text, zip_code text not null);
alter table public.customers enable row level security;
create policy own on public.customers for all to authenticated using (user_id = auth.uid());
create function public.customers_in_area(p_zip text) returns setof customers language sql security definer set search_path = public as $$ select * from customers where zip_code = p_zip $$;
