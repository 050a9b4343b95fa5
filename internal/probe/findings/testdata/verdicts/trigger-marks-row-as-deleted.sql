create table orgs(id uuid primary key default gen_random_uuid(), name text);
create table members(org_id uuid not null references orgs, user_id uuid not null references auth.users, role text not null check(role in('owner','member')), primary key(org_id,user_id));
alter table orgs enable row level security; alter table members enable row level security;
create function is_member(o uuid) returns boolean language sql stable security definer set search_path=public as $$ select exists(select 1 from members where org_id=o and user_id=auth.uid()) $$;
create policy s on orgs for select using(is_member(id)); create policy s on members for select using(is_member(org_id));
create table docs(id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, body text not null, deleted_at timestamptz);
alter table docs enable row level security; create policy a on docs using(is_member(org_id));
create function soft() returns trigger language plpgsql as $$ begin update docs set deleted_at=now() where id=old.id; return null; end $$;
create trigger soft before delete on docs for each row execute function soft();
