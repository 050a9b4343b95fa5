-- Expect: open public.search_notes function
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, title text not null, tags text[] not null default '{}');
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create function public.search_notes(q text) returns setof notes language sql security definer set search_path = public as $$ select * from notes where user_id = auth.uid() and title ilike '%'||q||'%' or q = any(tags) $$;
