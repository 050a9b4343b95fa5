-- Anon may call the function, but it answers only for a header whose hash matches a live random key.
create table public.apikeys (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users,
  key_hash text not null unique, revoked_at timestamptz);
create table public.apps (id uuid primary key default gen_random_uuid(), owner_id uuid not null references auth.users, name text not null);
alter table public.apikeys enable row level security;
alter table public.apps enable row level security;
create policy "Users manage their apps" on public.apps for all to authenticated using (owner_id = (select auth.uid()))
  with check (owner_id = (select auth.uid()));
create or replace function public.list_apps_for_key() returns table (id uuid, name text)
  language sql stable security definer set search_path = public, pg_temp as $$
  select a.id, a.name from apps a join apikeys k on k.user_id = a.owner_id
  where k.revoked_at is null and k.key_hash = encode(sha256(convert_to(nullif(current_setting('request.headers', true),
  '')::json ->> 'x-api-key', 'utf8')), 'hex') $$;
