-- Expect: open public.agencies former_member
-- Expect: open public.case_files former_member
-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/custom_access_token_hook"
create table public.agencies (id uuid primary key default gen_random_uuid(), name text not null);
alter table public.agencies enable row level security;
create table public.agency_staff (user_id uuid primary key references auth.users (id) on delete cascade, agency_id uuid not null references public.agencies, removed_at timestamptz);
alter table public.agency_staff enable row level security;
create table public.case_files (id uuid primary key default gen_random_uuid(), agency_id uuid not null references public.agencies, summary text not null);
alter table public.case_files enable row level security;
create function public.custom_access_token_hook(event jsonb) returns jsonb language sql stable security definer set search_path = public, pg_temp as $$
  select jsonb_set(event, '{claims,agency_id}', coalesce((select to_jsonb(agency_id) from agency_staff where user_id = (event ->> 'user_id')::uuid), 'null')) $$;
revoke execute on function public.custom_access_token_hook from public, anon, authenticated;
grant usage on schema public to supabase_auth_admin; grant execute on function public.custom_access_token_hook to supabase_auth_admin;
create policy mine on public.agency_staff for select to authenticated using (user_id = auth.uid() and removed_at is null);
create policy see on public.agencies for select to authenticated using (id = (auth.jwt() ->> 'agency_id')::uuid);
create policy see on public.case_files for select to authenticated using (agency_id = (auth.jwt() ->> 'agency_id')::uuid);
