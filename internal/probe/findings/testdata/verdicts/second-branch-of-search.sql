-- Expect: open public.global_search function
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, title text not null);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create table public.invoices (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, memo text not null, status text not null default 'draft', due_date date);
alter table public.invoices enable row level security;
create policy own on public.invoices for all to authenticated using (user_id = auth.uid());
create function public.global_search(q text) returns table (kind text, label text) language sql security definer set search_path = public as $$ select 'note', title from notes where user_id = auth.uid() and title ilike '%'||q||'%' union all select 'invoice', memo from invoices where status = 'sent' and due_date < current_date and memo ilike '%'||q||'%' $$;
