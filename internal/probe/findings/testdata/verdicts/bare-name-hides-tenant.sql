-- Expect: leak public.deals read
-- The bare company_id is the profile's own, so any company's user reads all deals.
create table companies (id uuid primary key default gen_random_uuid(), name text);
alter table companies enable row level security;
create table profiles (id uuid primary key references auth.users, company_id uuid references companies, name text);
alter table profiles enable row level security;
create policy profiles_own on profiles for select to authenticated using (id = auth.uid());
create table deals (id uuid primary key default gen_random_uuid(), company_id uuid not null references companies, body text);
alter table deals enable row level security;
create policy deals_select on deals for select to authenticated using (exists (select 1 from profiles p where p.id=auth.uid()
  and p.company_id=company_id));
