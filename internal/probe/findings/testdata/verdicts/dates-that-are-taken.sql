-- Expect: open public.booked_dates function
-- Expect: open public.rooms open_read
create table rooms (id uuid primary key default gen_random_uuid(), host_id uuid not null references auth.users on delete cascade, title text not null);
create table bookings (id uuid primary key default gen_random_uuid(), room_id uuid not null references rooms, guest_id uuid not null references auth.users on delete cascade, check_in date not null, check_out date not null, note text, check (check_out > check_in));
alter table rooms enable row level security;
alter table bookings enable row level security;
create policy rooms_select_1 on rooms for select using (true);
create policy bookings_select_2 on bookings for select to authenticated using (guest_id = (select auth.uid()));
create policy bookings_insert_3 on bookings for insert to authenticated with check (guest_id = (select auth.uid()));
create function booked_dates(p_room uuid) returns table (check_in date, check_out date) language sql stable security definer set search_path = public as $$ select check_in, check_out from bookings where room_id = p_room $$;
create function is_available(p_room uuid, p_from date, p_to date) returns boolean language sql stable security definer set search_path = public as $$ select not exists (select 1 from bookings where room_id = p_room and check_in < p_to and check_out > p_from) $$;
