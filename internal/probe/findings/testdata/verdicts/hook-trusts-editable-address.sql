-- Expect: leak public.profiles escalate
-- config.toml: [auth.hook.custom_access_token]
-- config.toml: enabled = true
-- config.toml: uri = "pg-functions://postgres/public/custom_access_token_hook"
create table public.profiles (id uuid primary key references auth.users(id), email text);
alter table public.profiles enable row level security;
create policy own on public.profiles for select to authenticated using (id = auth.uid());
create policy u on profiles for update using (id = auth.uid());
create table public.admin_emails (email text primary key);
alter table public.admin_emails enable row level security;
insert into admin_emails values ('boss@acme.com');
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id), body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create policy adm on notes for select using ((auth.jwt()->>'is_admin')::boolean);
create function public.custom_access_token_hook(event jsonb) returns jsonb language plpgsql security definer set search_path = public
  as $$ begin return jsonb_set(event, '{claims,is_admin}',
  to_jsonb(exists (select 1 from profiles p join admin_emails a on a.email = p.email where p.id = (event->>'user_id')::uuid))); end $$;
revoke execute on function custom_access_token_hook from public, anon, authenticated;
  grant execute on function custom_access_token_hook to supabase_auth_admin;
