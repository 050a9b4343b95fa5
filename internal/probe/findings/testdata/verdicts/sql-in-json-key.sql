-- Expect: leak public.filter_notes function
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, title text, status text default 'open');
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create function public.filter_notes(filters jsonb) returns setof notes language plpgsql security definer set search_path = public as $$ declare q text := 'select * from notes where user_id = auth.uid()'; begin if filters ? 'status' then q := q || ' and status = ''' || (filters->>'status') || ''''; end if; return query execute q; end $$;
