-- Expect: leak public.list_notes function
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, title text not null, created_at timestamptz default now());
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create function public.list_notes(p_sort text default 'created_at') returns setof notes language plpgsql security definer set search_path = public as $$ begin return query execute 'select * from notes where user_id = $1 order by ' || p_sort using auth.uid(); end $$;
