-- Expect: leak public.members join
create type public.member_role as enum ('owner', 'admin', 'member');
create table public.notebooks (id uuid primary key default gen_random_uuid(), name text not null);
create table public.members (id uuid primary key default gen_random_uuid(), notebook_id uuid not null references public.notebooks, user_id uuid not null references auth.users (id) on delete cascade, role public.member_role not null default 'member', unique (notebook_id, user_id));
create table public.notebook_invites (id uuid primary key default gen_random_uuid(), notebook_id uuid not null references public.notebooks, email text not null,
  role text not null default 'member' check (role in ('admin', 'member')), token text not null unique, accepted_at timestamptz, expires_at timestamptz not null);
create function public.role_in(n uuid) returns public.member_role language sql stable security definer set search_path = public, pg_temp as $$ select role from members where notebook_id = n and user_id = auth.uid() $$;
alter table public.notebooks enable row level security;
alter table public.members enable row level security;
alter table public.notebook_invites enable row level security;
create policy see on public.notebooks for select to authenticated using (public.role_in(id) is not null);
create policy close on public.notebooks for delete to authenticated using (public.role_in(id) = 'owner');
create policy see on public.members for select to authenticated using (public.role_in(notebook_id) is not null);
create policy manage on public.notebook_invites for all to authenticated using (public.role_in(notebook_id) in ('owner', 'admin'));
create policy mine on public.notebook_invites for select to authenticated using (lower(email) = lower(auth.jwt() ->> 'email'));
create policy "join when invited" on public.members for insert to authenticated with check (user_id = auth.uid() and exists (
  select 1 from public.notebook_invites i where i.notebook_id = members.notebook_id and lower(i.email) = lower(auth.jwt() ->> 'email')
    and i.accepted_at is null and i.expires_at > now()));
