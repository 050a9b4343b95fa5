-- To add a row removes the one that it points at.
create table notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text);
create table note_removals (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, note_id uuid not null);
alter table notes enable row level security;
alter table note_removals enable row level security;
create policy own on notes to authenticated using (user_id = auth.uid());
create policy own on note_removals to authenticated using (user_id = auth.uid());
create function purge() returns trigger language plpgsql set search_path = '' as $$
  begin delete from public.notes where id = new.note_id; return new; end $$;
create trigger purge after insert on note_removals for each row execute function purge();
-- Run.
-- Expect: leak public.note_removals foreign_parent
alter function purge security definer;
-- Run.
-- Expect: leak public.note_removals foreign_parent
create rule purge as on insert to note_removals do also delete from notes where id = new.note_id;
