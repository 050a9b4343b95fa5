-- Expect: open public.invoices open_read
-- A leftover select policy of true voids the tenant policy.
create table invoices (id uuid primary key default gen_random_uuid(), company_code text not null, body text);
alter table invoices enable row level security;
create policy invoices_all on invoices for all to authenticated using (company_code = auth.jwt()->'app_metadata'->>'company_code');
create policy invoices_select on invoices for select to authenticated using (true);
