-- Expect: open public.f function
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id), title text not null, tags text[] not null default '{}', meta jsonb not null default '{}', status text not null default 'draft', due_date date);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create function public.f(q text) returns setof notes language sql security definer set search_path = public as $$ select * from notes where (user_id = auth.uid() and title = q) or (status='sent' and due_date < current_date) $$;
