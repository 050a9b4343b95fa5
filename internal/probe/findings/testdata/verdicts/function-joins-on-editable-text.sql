-- Expect: open public.profiles escalate
create table profiles (id uuid primary key references auth.users, phone text);
create table parcels (id uuid primary key default gen_random_uuid(), recipient_phone text not null, address text not null);
alter table public.profiles enable row level security;
alter table public.parcels enable row level security;
create policy r on profiles for all using (id=auth.uid());
create function my_parcels() returns setof parcels language sql security definer set search_path = public as $$ select * from parcels
  where recipient_phone=(select phone from profiles where id=auth.uid()) $$;
