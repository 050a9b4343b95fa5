create table rooms (id uuid primary key default gen_random_uuid(), name text not null, nightly int not null);
create table bookings (id uuid primary key default gen_random_uuid(), room_id uuid not null references rooms, user_id uuid not null references auth.users on delete cascade, starts_at timestamptz not null, ends_at timestamptz not null);
alter table rooms enable row level security;
alter table bookings enable row level security;
create policy rooms_select_1 on rooms for select using (true);
create policy bookings_select_2 on bookings for select to authenticated using (user_id = (select auth.uid()));
create function book(p_room uuid, p_start timestamptz, p_end timestamptz) returns uuid language plpgsql security definer set search_path = public as $$ declare v uuid; begin
 if p_start <= now() then raise exception 'in the past'; end if;
 if p_end <= p_start then raise exception 'bad length'; end if;
 perform 1 from rooms where id = p_room for update;
 if exists (select 1 from bookings where room_id = p_room and starts_at < p_end and ends_at > p_start) then raise exception 'taken'; end if;
 insert into bookings (room_id, user_id, starts_at, ends_at) values (p_room, auth.uid(), p_start, p_end) returning id into v; return v; end $$;
revoke execute on function book from public, anon;
