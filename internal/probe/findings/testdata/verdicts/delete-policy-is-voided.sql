-- Expect: open public.invoices voided_policy
create table invoices (id uuid primary key default gen_random_uuid(), org_id uuid not null, total numeric not null);
alter table invoices enable row level security;
create policy i on invoices for all to authenticated using (org_id = (auth.jwt()->'app_metadata'->>'org_id')::uuid);
create policy d on invoices for delete to authenticated using (org_id = (auth.jwt()->'app_metadata'->>'org_id')::uuid
  and auth.jwt()->'app_metadata'->>'org_role' = 'admin');
