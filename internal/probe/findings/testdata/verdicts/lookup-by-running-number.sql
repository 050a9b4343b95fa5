-- Expect: open public.track_parcel function
create sequence public.parcel_numbers start 1000;
create table public.parcels (id uuid primary key default gen_random_uuid(), buyer_id uuid not null references auth.users (id), reference text not null unique default 'PK-' || nextval('public.parcel_numbers'), street_address text not null, phone text, stage text not null default 'packed');
alter table public.parcels enable row level security;
create policy own on public.parcels for select to authenticated using (buyer_id = auth.uid());
create function public.track_parcel(p_reference text) returns table (stage text, street_address text, phone text) language sql stable security definer set search_path = public, pg_temp as $$
  select stage, street_address, phone from parcels where reference = upper(trim(p_reference)) $$;
