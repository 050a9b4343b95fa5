-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/custom_access_token_hook"
create table public.companies (id uuid primary key default gen_random_uuid(), name text not null);
create table public.staff (user_id uuid primary key references auth.users, company_id uuid not null references public.companies,
  removed_at timestamptz);
create table public.contracts (id uuid primary key default gen_random_uuid(), company_id uuid not null references public.companies,
  terms text not null);
alter table public.companies enable row level security;
alter table public.staff enable row level security;
alter table public.contracts enable row level security;
create function public.custom_access_token_hook(event jsonb) returns jsonb language plpgsql stable as $$
declare c uuid; begin
  select company_id into c from public.staff where user_id = (event ->> 'user_id')::uuid and removed_at is null;
  if c is null then return event; end if;
  return jsonb_set(event, '{claims,company_id}', to_jsonb(c)); end $$;
grant usage on schema public to supabase_auth_admin;
grant execute on function public.custom_access_token_hook to supabase_auth_admin;
revoke execute on function public.custom_access_token_hook from public, anon, authenticated;
grant select on public.staff to supabase_auth_admin;
create policy hook on public.staff for select to supabase_auth_admin using (true);
create policy self on public.staff for select to authenticated using (user_id = auth.uid() and removed_at is null);
create policy see on public.companies for select to authenticated using (id in (select company_id from public.staff
  where user_id = auth.uid() and removed_at is null));
create policy work on public.contracts for all to authenticated using (company_id = (auth.jwt() ->> 'company_id')::uuid);
