-- Expect: leak public.invoices former_member
create table companies (id uuid primary key default gen_random_uuid(), name text not null);
alter table companies enable row level security;
create table profiles (id uuid primary key references auth.users, company_id uuid references companies, is_active boolean not null default true);
alter table profiles enable row level security;
create table customers (id uuid primary key default gen_random_uuid(), company_id uuid not null references companies, name text not null);
alter table customers enable row level security;
create table invoices (id uuid primary key default gen_random_uuid(), company_id uuid not null references companies, total numeric not null);
alter table invoices enable row level security;
create policy p on profiles for select to authenticated using (id = auth.uid());
create policy c on customers for all to authenticated using (company_id = (select company_id from profiles where id = auth.uid() and is_active));
create policy i on invoices for all to authenticated using (company_id = (select company_id from profiles where id = auth.uid()));
