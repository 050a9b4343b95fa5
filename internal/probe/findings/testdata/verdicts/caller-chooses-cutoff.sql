-- Expect: leak public.cleanup_messages function_writes
create table public.messages (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text not null, created_at timestamptz not null default now());
alter table public.messages enable row level security;
create policy own on public.messages for all to authenticated using (user_id = auth.uid());
create function public.cleanup_messages(p_age interval default '90 days') returns void language sql security definer set search_path = public as $$ delete from messages where created_at < now() - p_age $$;
