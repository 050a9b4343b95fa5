-- Expect: leak public.profiles escalate
-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/custom_access_token_hook"
-- The token hook picks the database role from a profile column that its user may edit, and that role reads every note.
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users default auth.uid(),
  body text not null);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid()) with check (user_id = auth.uid());
do $$ begin create role helpdesk; exception when duplicate_object then null; end $$;
grant helpdesk to authenticator; grant usage on schema public to helpdesk;
  grant select on public.notes to helpdesk;
create policy assist on public.notes for select to helpdesk using (true);
create table public.profiles (id uuid primary key references auth.users, nick text,
  desk text not null default 'none' check (desk in ('none', 'first_line')));
alter table public.profiles enable row level security;
create policy see on public.profiles for select to authenticated using (id = auth.uid());
create policy edit on public.profiles for update to authenticated using (id = auth.uid());
create function public.custom_access_token_hook(event jsonb) returns jsonb language sql stable security definer set search_path = '' as $$
  select case when exists (select 1 from public.profiles where id = (event ->> 'user_id')::uuid and desk = 'first_line')
  then jsonb_set(event, '{claims,role}', '"helpdesk"') else event end $$;
grant usage on schema public to supabase_auth_admin;
grant execute on function public.custom_access_token_hook to supabase_auth_admin;
revoke execute on function public.custom_access_token_hook from public, anon, authenticated;
