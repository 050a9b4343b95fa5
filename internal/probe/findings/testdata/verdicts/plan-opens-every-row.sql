-- Expect: open public.notes common_role
create table profiles (id uuid primary key references auth.users, plan text not null default 'free' check (plan in ('free','pro')));
alter table profiles enable row level security;
create policy p on profiles for select to authenticated using (id = auth.uid());
create table notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
alter table notes enable row level security;
create policy own on notes for all to authenticated using (user_id = auth.uid());
create policy "pro only" on notes for all to authenticated using (exists (select 1 from profiles where id = auth.uid() and plan = 'pro'));
