-- A trigger whose SQL cannot be read takes away a row that was made earlier, and a function reads its table.
-- Expect: unprobed public.notes
create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
create table purges (id int primary key, user_id uuid not null references auth.users, note_id int not null);
alter table notes enable row level security;
alter table purges enable row level security;
create policy own on notes for select to authenticated using (user_id = auth.uid());
create policy own on purges for select to authenticated using (user_id = auth.uid());
create function purge() returns trigger language plpgsql security definer set search_path = '' as $$
begin execute 'delete from public.' || 'notes where id = $1' using new.note_id; return new; end $$;
create trigger purge after insert on purges for each row execute function purge();
create function my_notes() returns bigint language sql security definer set search_path = '' as
  'select 1 + count(*) from public.notes where user_id = auth.uid()';
