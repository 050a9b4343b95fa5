-- Expect: leak public.tickets sign_up_claim
-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/pick_role"
-- The hook hands the service_desk's database role to whoever says in their own metadata that they work there.
do $$ begin create role service_desk; exception when duplicate_object then null; end $$;
grant service_desk to authenticator; grant usage on schema public to service_desk;
create table public.tickets (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users (id),
  complaint text not null);
alter table public.tickets enable row level security;
grant select on public.tickets to service_desk;
create policy own on public.tickets for all to authenticated using (user_id = auth.uid()) with check (user_id = auth.uid());
create policy desk on public.tickets for select to service_desk using (true);
create function public.pick_role(event jsonb) returns jsonb language plpgsql stable set search_path = '' as $$ begin
  if event -> 'claims' -> 'user_metadata' ->> 'department' = 'service_desk' then return jsonb_set(event, '{claims,role}', '"service_desk"'); end if;
  return event; end $$;
revoke execute on function public.pick_role from public, anon, authenticated;
grant usage on schema public to supabase_auth_admin;
grant execute on function public.pick_role to supabase_auth_admin;
