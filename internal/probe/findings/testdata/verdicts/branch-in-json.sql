-- Expect: leak public.sync_changes function_writes
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create function public.sync_changes(changes jsonb) returns void language plpgsql security definer set search_path = public as $$ declare c jsonb; begin for c in select * from jsonb_array_elements(changes) loop if c->>'op' = 'update' then update notes set body = c->>'body' where id = (c->>'id')::uuid and user_id = auth.uid(); elsif c->>'op' = 'delete' then delete from notes where id = (c->>'id')::uuid; end if; end loop; end $$;
