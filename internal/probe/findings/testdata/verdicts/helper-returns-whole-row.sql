-- Expect: leak public.profiles move
-- The update policy pins the role but not the company, so a user moves their profile into any company and reads its deals.
create table public.companies (id bigint generated always as identity primary key, name text not null);
create table public.profiles (id uuid primary key references auth.users, company_id bigint not null references public.companies,
  full_name text, role text not null default 'rep' check (role in ('rep', 'manager')));
create table public.deals (id bigint generated always as identity primary key, company_id bigint not null references public.companies,
  summary text not null);
create function public.me() returns public.profiles language sql stable security definer set search_path = public, pg_temp
  as $$ select * from profiles where id = auth.uid() $$;
alter table public.companies enable row level security;
alter table public.profiles enable row level security;
alter table public.deals enable row level security;
create policy see on public.companies for select to authenticated using (id = (public.me()).company_id);
create policy see on public.profiles for select to authenticated using (id = auth.uid());
create policy edit on public.profiles for update to authenticated using (id = auth.uid()) with check (id = auth.uid()
  and role = (public.me()).role);
create policy work on public.deals for all to authenticated using (company_id = (public.me()).company_id);
