-- No policy applies to truncate, and it fires no row trigger.
create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
create table marks (note_id int not null references notes deferrable initially deferred, word text not null);
create table visits (visitor uuid not null references auth.users, day date not null) partition by range (day);
create table early_visits partition of visits default;
create table rates (code text primary key, rate numeric not null);
alter table notes enable row level security;
alter table marks enable row level security;
alter table visits enable row level security;
alter table early_visits enable row level security;
alter table rates enable row level security;
create policy own on notes to authenticated using (user_id = auth.uid());
create policy own on marks to authenticated using (note_id in (select id from notes));
create policy own on visits to authenticated using (visitor = auth.uid());
create function forget_rates() returns void language sql security definer set search_path = '' as 'truncate public.rates';
create function start_over() returns void language plpgsql security definer set search_path = '' as $$
begin
  if auth.role() is distinct from 'service_role' then raise exception 'only for the server'; end if;
  truncate public.notes cascade;
end $$;

-- Run.
-- Expect: leak public.clear_notes function_writes
-- Expect: leak public.clear_marks function_writes
-- Expect: leak public.clear_visits function_writes
create function clear_notes() returns void language sql security definer set search_path = '' as 'truncate public.notes cascade';
create function clear_marks() returns void language plpgsql set search_path = '' as 'begin truncate table public.marks; end';
create function clear_visits() returns void language sql security definer set search_path = '' as 'truncate public.early_visits';
