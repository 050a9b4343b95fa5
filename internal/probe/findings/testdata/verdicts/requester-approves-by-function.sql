-- Expect: leak public.request_join escalate
create table public.orgs (id uuid primary key default gen_random_uuid(), name text not null);
create table public.org_members (org_id uuid not null references public.orgs, user_id uuid not null references auth.users,
  role text not null default 'member' check (role in ('owner','admin','member')), primary key (org_id, user_id));
create schema private; grant usage on schema private to authenticated, anon;
create function private.is_member(o uuid) returns boolean language sql stable security definer set search_path=''
  as $$ select exists (select 1 from public.org_members where org_id=o and user_id=auth.uid()) $$;
create function private.is_admin(o uuid) returns boolean language sql stable security definer set search_path=''
  as $$ select exists (select 1 from public.org_members where org_id=o and user_id=auth.uid() and role in ('owner','admin')) $$;
alter table public.orgs enable row level security; alter table public.org_members enable row level security;
create policy r on public.orgs for select using (private.is_member(id));
create policy r on public.org_members for select using (private.is_member(org_id));
create table join_requests (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs,
  user_id uuid not null references auth.users, status text not null default 'pending');
create table docs (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, body text not null);
alter table public.join_requests enable row level security;
alter table public.docs enable row level security;
create policy r on docs for select using (private.is_member(org_id));
create policy r on join_requests for select using (user_id=auth.uid() or private.is_admin(org_id));
create function request_join(p_org uuid) returns uuid language sql security definer set search_path = public
  as $$ insert into join_requests(org_id,user_id) values (p_org, auth.uid()) returning id $$;
create function approve_request(p_id uuid) returns void language plpgsql security definer set search_path = public
  as $$ declare r join_requests; begin
 select * into r from join_requests where id=p_id and status='pending';
 if not found or not (private.is_admin(r.org_id) or r.user_id=auth.uid()) then raise exception 'no'; end if;
 update join_requests set status='approved' where id=p_id;
 insert into org_members(org_id,user_id) values (r.org_id, r.user_id) on conflict do nothing; end $$;
