-- Expect: open public.invoices common_role
create table companies (id uuid primary key default gen_random_uuid(), name text not null);
alter table companies enable row level security;
create table profiles (id uuid primary key references auth.users, company_id uuid not null references companies);
alter table profiles enable row level security;
create type app_role as enum ('company_admin','employee');
create table user_roles (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, role app_role not null, unique (user_id, role));
alter table user_roles enable row level security;
create function has_role(u uuid, r app_role) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from user_roles where user_id = u and role = r) $$;
create table invoices (id uuid primary key default gen_random_uuid(), company_id uuid not null references companies, total numeric not null);
alter table invoices enable row level security;
create policy p on profiles for select to authenticated using (id = auth.uid());
create policy i on invoices for select to authenticated using (company_id = (select company_id from profiles where id = auth.uid()));
create policy u on invoices for update to authenticated using (has_role(auth.uid(),'company_admin') and company_id = (select company_id from profiles where id = auth.uid()));
create policy d on invoices for delete to authenticated using (has_role(auth.uid(),'company_admin'));
