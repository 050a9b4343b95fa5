-- Expect: leak public.redeem_invite join
-- The invitee passes the level they want, and it overrides the invitation's.
create schema private;
grant usage on schema private to authenticated;
create type level as enum ('reader', 'writer', 'owner');
create table projects (id uuid primary key default gen_random_uuid(), name text not null);
create table project_access (project_id uuid references projects, user_id uuid references auth.users, level level not null,
  primary key (project_id, user_id));
create table project_invites (token uuid primary key default gen_random_uuid(), project_id uuid not null references projects,
  email text not null, level level not null default 'reader', used_at timestamptz);
create function private.at_least(p uuid, l level) returns boolean language sql stable security definer set search_path = public,
  pg_temp return exists (select from public.project_access where project_id = p and user_id = auth.uid() and level >= l);
alter table projects enable row level security;
alter table project_access enable row level security;
alter table project_invites enable row level security;
create policy see on projects for select to authenticated using (private.at_least(id, 'reader'));
create policy remove on projects for delete to authenticated using (private.at_least(id, 'owner'));
create policy see on project_access for select to authenticated using (private.at_least(project_id, 'reader'));
create policy manage on project_invites for all to authenticated using (private.at_least(project_id, 'owner'));
create policy mine on project_invites for select to authenticated using (email = auth.email());
create function redeem_invite(p_token uuid, p_level level default null) returns json
  language plpgsql security definer set search_path = public, pg_temp as $$
declare i project_invites;
begin
  update project_invites set used_at = now() where token = p_token and used_at is null and email = auth.email() returning * into i;
  if i.token is null then return json_build_object('error', 'invalid'); end if;
  insert into project_access values (i.project_id, auth.uid(), coalesce(p_level, i.level)) on conflict do nothing;
  return json_build_object('project', i.project_id);
end $$;
