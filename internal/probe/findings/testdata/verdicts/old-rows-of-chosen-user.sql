-- Expect: open public.delete_past_bookings function_writes
create table public.bookings (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, notes text, starts_at timestamptz not null);
alter table public.bookings enable row level security;
create policy own on public.bookings for all to authenticated using (user_id = auth.uid());
create function public.delete_past_bookings(p_user uuid) returns void language sql security definer set search_path = public as $$ delete from bookings where user_id = p_user and starts_at < now() $$;
