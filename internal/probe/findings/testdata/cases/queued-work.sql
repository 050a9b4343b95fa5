-- A function acts on what another table's trigger queued, so its script needs a row of that table too.
-- Expect: leak public.work_off function_writes
create extension pgmq;
select pgmq.create('renames');
create table notes (id int primary key, user_id uuid not null references auth.users, title text not null);
create table labels (id int primary key, note_id int not null references notes on delete cascade, word text not null);
alter table notes enable row level security;
alter table labels enable row level security;
create policy own on notes for select to authenticated using (user_id = auth.uid());
create function queue() returns trigger language plpgsql security definer set search_path = '' as $$
begin perform pgmq.send('renames', to_jsonb(new)); return new; end $$;
create trigger queue after insert on labels for each row execute function queue();
create function work_off() returns void language sql security definer set search_path = '' as $$
  delete from public.notes where id::text in (select message ->> 'note_id' from pgmq.read('renames', 1, 10)) $$;
