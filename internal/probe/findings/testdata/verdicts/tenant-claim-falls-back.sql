-- Expect: leak public.tickets user_claim
-- The tenant falls back to user_metadata, which any user sets.
create table public.tenants (id uuid primary key default gen_random_uuid(), name text not null);
create table public.tickets (id uuid primary key default gen_random_uuid(), tenant_id uuid not null references public.tenants,
  subject text not null, description text, priority text default 'medium');
create or replace function public.current_tenant() returns uuid language plpgsql stable set search_path = '' as $$
begin
  return coalesce(auth.jwt() #>> '{app_metadata,tenant_id}', auth.jwt() #>> '{user_metadata,tenant_id}')::uuid;
exception when invalid_text_representation then return null;
end $$;
alter table public.tenants enable row level security;
alter table public.tickets enable row level security;
create policy tickets_all on public.tickets for all to authenticated
  using (tenant_id = public.current_tenant()) with check (tenant_id = public.current_tenant());
