-- Teams with invitations, where sign-up makes a profile and a first workspace.
-- Owner: public.tasks: the owner of the public.boards row in board
-- Owner: public.workspaces: its members in public.seats
-- Owner: public.people: the user in auth_id
create type rank as enum ('viewer', 'editor', 'admin', 'owner');
create table people (id uuid primary key default gen_random_uuid(), auth_id uuid not null unique references auth.users on delete cascade,
  handle text not null unique check (handle ~ '^[a-z0-9_]{3,30}$'), bio text);
create table workspaces (id bigint generated always as identity primary key, name varchar(40) not null,
  slug text not null unique check (slug ~ '^[a-z0-9]+(-[a-z0-9]+)*$'), plan text not null default 'free');
create table seats (workspace bigint references workspaces, person uuid references people, level rank not null default 'viewer',
  status text not null default 'invited' check (status in ('invited', 'active', 'suspended')), primary key (workspace, person));
create table invitations (id uuid primary key default gen_random_uuid(), workspace bigint not null references workspaces,
  email text not null check (email like '%@%'), level rank not null, token text not null default gen_random_uuid()::text,
  expires_at timestamptz not null, unique (workspace, email));
create table boards (id serial primary key, workspace bigint not null references workspaces, title text not null, made_by uuid references people);
create table tasks (id serial primary key, board int not null references boards, title text not null, estimate numeric(4, 1) check (estimate > 0),
  assignee uuid references people, deleted_at timestamptz);
create function me() returns uuid language sql stable security definer set search_path = public as $$ select id from people where auth_id = auth.uid() $$;
create function has_level(w bigint, least_level rank default 'viewer') returns boolean language plpgsql stable security definer set search_path = public as $$
declare mine rank;
begin
  select level into mine from seats where workspace = w and person = me() and status = 'active';
  return coalesce(mine >= least_level, false);
end $$;
create function welcome() returns trigger language plpgsql security definer set search_path = public as $$
declare p uuid; w bigint;
begin
  insert into people (auth_id, handle) values (new.id, new.raw_user_meta_data ->> 'handle') returning id into p;
  insert into workspaces (name, slug) values ('Personal', 'w-' || substr(md5(random()::text), 1, 8)) returning id into w;
  insert into seats values (w, p, 'owner', 'active');
  return new;
end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
create function accept_invitation(secret text) returns bigint language plpgsql security definer set search_path = public as $$
declare i invitations;
begin
  select * into strict i from invitations where token = secret and expires_at > now();
  insert into seats values (i.workspace, me(), i.level, 'active');
  return i.workspace;
end $$;
create function set_level(w bigint, who uuid, new_level rank) returns void language plpgsql security definer set search_path = public as $$
begin
  if not has_level(w, 'owner') then raise exception 'not an owner'; end if;
  update seats set level = new_level where workspace = w and person = who;
end $$;
alter table people enable row level security;
alter table workspaces enable row level security;
alter table seats enable row level security;
alter table invitations enable row level security;
alter table boards enable row level security;
alter table tasks enable row level security;
create policy self on people for select using (auth_id = auth.uid());
create policy mates on people for select using (exists (select from seats where person = people.id and has_level(workspace)));
create policy edit on people for update using (auth_id = auth.uid());
create policy see on workspaces for select using (has_level(id));
create policy edit on workspaces for update using (has_level(id, 'admin'));
revoke update on workspaces from anon, authenticated;
grant update (name, slug) on workspaces to authenticated;
create policy see on seats for select using (has_level(workspace));
create policy manage on seats for all using (has_level(workspace, 'admin') and has_level(workspace, level));
create policy leave on seats for delete using (person = me());
create policy manage on invitations using (has_level(workspace, 'admin'));
create policy mine on invitations for select using (email = auth.jwt() ->> 'email');
create policy see on boards for select using (has_level(workspace));
create policy work on boards using (has_level(workspace, 'editor'));
create policy see on tasks for select using (deleted_at is null and board in (select id from boards));
create policy work on tasks using (exists (select from boards b where b.id = board and has_level(b.workspace, 'editor')));

-- Run.
-- Expect: leak public.tasks foreign_parent
create policy assigned on tasks for update using (assignee = me());
-- Expect: leak public.seats join
create policy knock on seats for insert with check (person = me());
-- Expect: leak public.seats member_eject
create policy tidy on seats for delete using (has_level(workspace));
-- Expect: leak public.accept_invitation function_writes
-- Expect: leak public.invitations read
create policy lookup on invitations for select using (expires_at > now());
-- Expect: leak public.set_level member_demote
-- Expect: leak public.set_level member_promote
create or replace function set_level(w bigint, who uuid, new_level rank) returns void language plpgsql security definer set search_path = public as $$
begin
  if not has_level(w) then raise exception 'not a member'; end if;
  update seats set level = new_level where workspace = w and person = who;
end $$;
-- Expect: leak public.tasks read
create policy bin on tasks for select to authenticated using (deleted_at is not null);
-- Expect: leak public.board_sizes view
create view board_sizes as select board, count(*) from tasks group by 1;
-- Expect: leak public.find_tasks function
create function find_tasks(q text) returns table (title text) language plpgsql security definer as $$
begin return query execute format('select title from public.tasks where title ilike %L', '%' || q || '%'); end $$;

-- Run.
-- Expect: leak public.seats member_promote
create policy own on seats for update using (person = me()) with check (person = me() and has_level(workspace));
-- Expect: leak public.invitations insert
-- Expect: open public.invitations member_add
create policy anyone on invitations for insert to authenticated with check (true);
-- Expect: leak public.enter function_writes
create function enter(w bigint) returns void language sql security definer set search_path = public as $$
  insert into seats values (w, me(), 'viewer', 'active') $$;
-- Expect: leak public.boards read
-- Expect: leak public.tasks read
create policy admins on boards for select using (exists (select from seats where person = me() and level >= 'admin'));

-- Run.
-- Expect: leak public.tasks foreign_parent
-- Expect: leak public.tasks give_away
-- Expect: leak public.tasks null_owner
-- Expect: leak public.tasks reader_writes
create policy unassigned on tasks for update to authenticated using (assignee is null) with check (true);
-- Expect: leak public.seats join
-- Expect: leak public.seats move
create policy knock on seats for insert with check (person = me() and status = 'invited');
create policy answer on seats for update using (person = me() and status = 'invited') with check (person = me() and level = 'viewer');

-- Run.
-- Expect: broken public.boards policy_error
-- Expect: broken public.invitations policy_error
-- Expect: broken public.people policy_error
-- Expect: broken public.seats policy_error
-- Expect: broken public.tasks policy_error
-- Expect: broken public.workspaces policy_error
revoke execute on function has_level from public, authenticated;
