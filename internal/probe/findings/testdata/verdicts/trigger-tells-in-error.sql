-- Expect: open public.bookings trigger_reach
create table public.bookings (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, guest_name text not null, room text not null, day date not null);
alter table public.bookings enable row level security;
create policy own on public.bookings for all to authenticated using (user_id = auth.uid());
create function public.no_overlap() returns trigger language plpgsql security definer set search_path = public as $$ declare g text; begin select guest_name into g from bookings where room = new.room and day = new.day and id <> new.id; if found then raise exception 'Already booked by %', g; end if; return new; end $$;
create trigger t before insert on bookings for each row execute function no_overlap();
