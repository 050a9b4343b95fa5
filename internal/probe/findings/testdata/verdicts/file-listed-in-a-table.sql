-- Expect: leak storage.objects/contracts read
-- A file is readable once any signed contract row lists its path, whoever asks.
create table public.contracts (id uuid primary key default gen_random_uuid(), landlord_id uuid not null references auth.users,
  tenant_id uuid not null references auth.users, status text not null default 'draft' check (status in ('draft','sent','signed')),
  pdf_path text unique);
alter table public.contracts enable row level security;
create policy contracts_select on public.contracts for select to authenticated
  using (auth.uid() in (landlord_id, tenant_id));
insert into storage.buckets (id, name, public) values ('contracts', 'contracts', false) on conflict (id) do nothing;
create or replace function public.is_registered_contract(p text) returns boolean
  language sql stable security definer set search_path = public, pg_temp as $$ select exists (select 1 from contracts c
  where c.pdf_path = p and (c.landlord_id = auth.uid() or c.status = 'signed')) $$;
create policy objects_select on storage.objects for select to authenticated
  using (bucket_id = 'contracts' and public.is_registered_contract(name));
