-- Expect: open public.audit_logs exposed_column
create table documents (id uuid primary key default gen_random_uuid(), owner_id uuid not null references auth.users, title text not null, body text);
alter table documents enable row level security;
create policy documents_own on documents for all to authenticated using (owner_id = auth.uid());
create table audit_logs (id uuid primary key default gen_random_uuid(), actor uuid, action text not null, details jsonb, ip_address inet);
alter table audit_logs enable row level security;
create policy r on audit_logs for select to authenticated using (true);
