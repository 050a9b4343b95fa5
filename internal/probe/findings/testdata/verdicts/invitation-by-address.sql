create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
create table org_members (org_id uuid not null references orgs on delete cascade, user_id uuid not null references auth.users on delete cascade, role text not null default 'member' check (role in ('owner','admin','member')), primary key (org_id, user_id));
alter table orgs enable row level security;
alter table org_members enable row level security;
create function org_role(o uuid) returns text language sql stable security definer set search_path = public as $$ select role from org_members where org_id = o and user_id = auth.uid() $$;
create policy orgs_select_1 on orgs for select to authenticated using (org_role(id) is not null);
create policy org_members_select_2 on org_members for select to authenticated using (org_role(org_id) is not null);
create table invitations (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, email text not null, role text not null default 'member' check (role in ('admin','member')), token text not null unique default gen_random_uuid()::text, expires_at timestamptz not null default now() + interval '7 days', accepted_at timestamptz);
alter table invitations enable row level security;
create policy invitations_all_3 on invitations for all to authenticated using (org_role(org_id) in ('owner','admin'));
create function accept_invite(p_token text) returns uuid language plpgsql security definer set search_path = public as $$ declare i invitations; begin
 update invitations set accepted_at = now() where token = p_token and accepted_at is null and expires_at > now() and lower(email) = (select lower(email) from auth.users where id = auth.uid() and email_confirmed_at is not null) returning * into i;
 if not found then raise exception 'invalid'; end if;
 insert into org_members values (i.org_id, auth.uid(), i.role) on conflict do nothing; return i.org_id; end $$;
create function my_invites() returns table (id uuid, org_name text) language sql stable security definer set search_path = public as $$ select i.id, o.name from invitations i join orgs o on o.id = i.org_id where lower(i.email) = lower(auth.email()) and accepted_at is null $$;
revoke execute on function accept_invite, my_invites from public, anon;
