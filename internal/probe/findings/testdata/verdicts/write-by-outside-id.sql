-- Expect: open public.mark_order_paid function_writes
create table public.orders (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, stripe_session_id text unique not null, total numeric not null, status text not null default 'pending');
alter table public.orders enable row level security;
create policy own on public.orders for select to authenticated using (user_id = auth.uid());
create function public.mark_order_paid(p_session text) returns void language sql security definer set search_path = public as $$ update orders set status = 'paid' where stripe_session_id = p_session $$;
