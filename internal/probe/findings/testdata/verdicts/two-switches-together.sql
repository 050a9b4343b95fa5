-- Expect: leak public.list_docs function
create table docs (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, title text not null, status text not null default 'draft' check (status in ('draft','published')));
alter table public.docs enable row level security;
create policy r on docs for select using (user_id=auth.uid() or status='published');
create function list_docs(p_user uuid, p_include_drafts boolean default false, p_mode text default 'mine') returns setof docs language sql security definer set search_path = public as $$
 select * from docs where user_id=p_user and (status='published' or (p_include_drafts and p_mode='all')) $$;
