-- Expect: open public.sites give_away
create schema private; grant usage on schema private to authenticated;
create table public.agencies (id uuid primary key default gen_random_uuid(), name text not null);
alter table public.agencies enable row level security;
create table public.agency_people (agency_id uuid not null references public.agencies on delete cascade, user_id uuid not null references auth.users (id) on delete cascade, role text not null default 'developer' check (role in ('owner', 'developer')), primary key (agency_id, user_id));
alter table public.agency_people enable row level security;
create function private.agency_role(target uuid) returns text language sql stable security definer set search_path = public, pg_temp as $$ select role from agency_people where agency_id = target and user_id = auth.uid() $$;
create policy see on public.agencies for select to authenticated using (private.agency_role(id) is not null);
create policy see on public.agency_people for select to authenticated using (private.agency_role(agency_id) is not null);
create table public.sites (id uuid primary key default gen_random_uuid(), agency_id uuid not null references public.agencies, title text not null);
alter table public.sites enable row level security;
create policy see on public.sites for select to authenticated using (private.agency_role(agency_id) is not null);
create policy edit on public.sites for update to authenticated using (private.agency_role(agency_id) is not null);
create function public.hand_over_site(site uuid, destination uuid) returns void language sql security definer set search_path = public, pg_temp as $$
  update sites set agency_id = destination where id = site and private.agency_role(agency_id) = 'owner' and private.agency_role(destination) = 'owner' $$;
revoke execute on function public.hand_over_site from public, anon;
