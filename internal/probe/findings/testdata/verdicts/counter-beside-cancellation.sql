-- Expect: open public.cancel_booking function_writes
create table bookings(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, title text not null, cancelled_at timestamptz, change_count int not null default 0);
alter table bookings enable row level security; create policy own on bookings for all to authenticated using (user_id = auth.uid());
create function cancel_booking(p_id uuid) returns void language sql security definer set search_path=public as $$ update bookings set cancelled_at = now(), change_count = change_count + 1 where id = p_id $$;
revoke execute on function cancel_booking from public, anon;
