-- Expect: leak public.my_notes give_away
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id), body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create view my_notes as select * from notes where user_id = auth.uid();
revoke all on my_notes from anon, authenticated; grant select, update on my_notes to authenticated;
