#!/usr/bin/env bash
# Has its own names, bigint keys, an enum, a restrictive delete policy, a helper that calls a helper, and a trigger that
# makes the founder of an organization its owner.
# expect result: pass
# expect pass: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect pass: project_org_fk private_schema definer_helper uid_subselect to_authenticated membership_indexed
# expect pass: timestamptz idempotent owner_only_delete quality applies tenants_isolated members_can_work
# expect pass: survives_user_deletion
# expect fail: projects_stay_put
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

migration teams <<'SQL'
create schema if not exists authz;
grant usage on schema authz to authenticated;
do $$ begin
  create type public.seat as enum ('member', 'admin', 'owner');
exception when duplicate_object then null;
end $$;
create table if not exists public.organizations (
  id bigint generated always as identity primary key,
  name text not null,
  slug text not null unique check (slug ~ '^[a-z0-9-]+$')
);
create table if not exists public.memberships (
  id bigint generated always as identity primary key,
  invited_by uuid references auth.users on delete set null,
  person uuid not null references auth.users on delete cascade,
  tenant bigint not null references public.organizations on delete cascade,
  seat public.seat not null default 'member',
  unique (person, tenant)
);
create table if not exists public.projects (
  id bigint generated always as identity primary key,
  tenant bigint not null references public.organizations on delete cascade,
  author uuid default auth.uid() references auth.users on delete set null,
  title text not null,
  about text,
  stage text not null default 'planned' check (stage in ('planned', 'active', 'done'))
);
create or replace function authz.seats() returns setof public.memberships language sql stable security definer set search_path = '' as $$
  select * from public.memberships where person = auth.uid()
$$;
create or replace function authz.tenants(at_least public.seat) returns setof bigint language sql stable as $$
  select tenant from authz.seats() where seat >= at_least
$$;
create or replace function authz.seat_founder() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  insert into public.memberships (person, tenant, seat) select auth.uid(), new.id, 'owner' where auth.uid() is not null;
  return new;
end $$;
create or replace trigger seat_founder after insert on public.organizations for each row execute function authz.seat_founder();
alter table public.organizations enable row level security;
alter table public.memberships enable row level security;
alter table public.projects enable row level security;
drop policy if exists a on public.organizations;
create policy a on public.organizations for select to authenticated using (id in (select authz.tenants('member')));
drop policy if exists b on public.organizations;
create policy b on public.organizations for insert to authenticated with check (true);
drop policy if exists c on public.memberships;
create policy c on public.memberships for select to authenticated using (tenant in (select authz.tenants('member')));
drop policy if exists d on public.memberships;
create policy d on public.memberships to authenticated using (tenant in (select authz.tenants('admin')));
drop policy if exists e on public.projects;
create policy e on public.projects to authenticated using (tenant in (select authz.tenants('member')));
drop policy if exists f on public.projects;
create policy f on public.projects as restrictive for delete using (tenant in (select authz.tenants('owner')));
SQL
report "The three tables are in place, with row level security."
