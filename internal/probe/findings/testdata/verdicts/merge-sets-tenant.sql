-- Expect: leak public.switch_workspace escalate
-- The function stores any workspace as the caller's active one, and the policies trust it.
create table workspaces (id bigint generated always as identity primary key, name text not null);
create table workspace_members (workspace_id bigint references workspaces, user_id uuid references auth.users, primary key (workspace_id,
  user_id));
create table user_state (user_id uuid primary key references auth.users, active_workspace bigint references workspaces);
create table deals (id uuid primary key default gen_random_uuid(), workspace_id bigint not null references workspaces,
  client text not null);
create function current_state() returns user_state language sql stable security definer set search_path = public, pg_temp
  as $$ select * from user_state where user_id = auth.uid() $$;
create function switch_workspace(target bigint) returns void language plpgsql security definer set search_path = public, pg_temp as $$ begin
  merge into user_state s using (select auth.uid() as uid) me on s.user_id = me.uid
  when matched then update set active_workspace = target
  when not matched then insert values (me.uid, target); end $$;
alter table workspaces enable row level security;
alter table workspace_members enable row level security;
alter table user_state enable row level security;
alter table deals enable row level security;
create policy me on workspace_members for select to authenticated using (user_id = auth.uid());
create policy me on user_state for select to authenticated using (user_id = auth.uid());
create policy see on workspaces for select to authenticated using (id in (select workspace_id from workspace_members));
create policy work on deals for all to authenticated using (workspace_id = (current_state()).active_workspace);
