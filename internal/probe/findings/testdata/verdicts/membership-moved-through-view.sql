-- Expect: leak public.my_memberships escalate
create table public.orgs (id uuid primary key default gen_random_uuid(), name text not null);
create table public.org_members (org_id uuid not null references public.orgs(id) on delete cascade, user_id uuid not null references auth.users(id) on delete cascade, role text not null default 'member' check (role in ('owner','admin','member')), primary key (org_id, user_id));
alter table public.orgs enable row level security; alter table public.org_members enable row level security;
create function public.is_member(o uuid) returns boolean language sql stable security definer set search_path = public as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create policy members on public.orgs for select to authenticated using (public.is_member(id));
create policy members on public.org_members for select to authenticated using (public.is_member(org_id));
create table public.projects (id uuid primary key default gen_random_uuid(), org_id uuid not null references public.orgs(id) on delete cascade, name text);
alter table public.projects enable row level security;
create policy members on public.projects for all to authenticated using (public.is_member(org_id));
create view my_memberships as select * from org_members where user_id = auth.uid();
revoke all on my_memberships from anon, authenticated; grant select, update on my_memberships to authenticated;
