-- A row's key arrives inside a composite, or in an insert that a view turns into an update.
create table notes (id uuid primary key default gen_random_uuid(), user_id uuid not null default auth.uid() references auth.users, body text);
alter table notes enable row level security;
create policy own on notes to authenticated using (user_id = auth.uid());
create type edit as (id uuid, body text);
create function edit_one(e edit) returns void language plpgsql security definer set search_path = '' as $$
  begin update public.notes set body = e.body where id = e.id and user_id = auth.uid(); end $$;
create function edit_all(edits edit[]) returns void language sql security definer set search_path = '' as $$
  update public.notes n set body = e.body from unnest(edits) e where n.id = e.id and n.user_id = auth.uid() $$;
create view by_rule with (security_invoker) as select id, body from notes;
create rule merges as on insert to by_rule do instead update notes set body = new.body where id = new.id and user_id = auth.uid();
create view by_trigger with (security_invoker) as select id, body from notes;
create function merges() returns trigger language plpgsql set search_path = '' as $$
  begin update public.notes set body = new.body where id = new.id; return new; end $$;
create trigger merges instead of insert on by_trigger for each row execute function merges();
revoke all on by_rule, by_trigger from anon;
revoke execute on function edit_one, edit_all from public, anon;
-- Run.
-- Expect: leak public.edit_one function_writes
create or replace function edit_one(e edit) returns void language sql security definer set search_path = '' as $$
  update public.notes set body = (e).body where id = (e).id $$;
-- Expect: leak public.edit_all function_writes
create or replace function edit_all(edits edit[]) returns void language plpgsql security definer set search_path = '' as $$
  declare e public.edit; begin foreach e in array edits loop update public.notes set body = e.body where id = e.id; end loop; end $$;
-- Expect: leak public.by_rule view
create or replace rule merges as on insert to by_rule do instead update notes set body = new.body where id = new.id;
-- Expect: leak public.by_trigger view
alter function merges security definer;
