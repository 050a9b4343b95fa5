-- A setting or a claim names the tenant, and some function takes it from the request.
create table teams (id uuid primary key default gen_random_uuid());
create table members (team_id uuid references teams, user_id uuid references auth.users, primary key (team_id, user_id));
create table deals (id int primary key, team_id uuid not null references teams, terms text not null);
create table memos (id int primary key, desk_id uuid not null, body text not null);
alter table teams enable row level security;
alter table members enable row level security;
alter table deals enable row level security;
alter table memos enable row level security;
create policy reads on members for select using (user_id = auth.uid());
create policy reads on deals for select using (team_id = nullif(current_setting('app.team', true), '')::uuid);
create policy reads on memos for select using (desk_id = (auth.jwt() -> 'app_metadata' ->> 'desk')::uuid);
create schema private;
grant usage on schema private to anon, authenticated;
create function private.choose() returns void language sql as $$
  select set_config('app.team', coalesce((select wanted from (select current_setting('request.headers')::json ->> 'x-team' as wanted) sent
    where exists (select from members where team_id::text = wanted and user_id = auth.uid())), ''), true) $$;
do $$ begin execute format('alter role authenticator in database %I set pgrst.db_pre_request = ''private.choose''', current_database()); end $$;
-- Run.
-- Expect: leak public.deals user_claim
create or replace function private.choose() returns void language sql as
  $$ select set_config('app.team', coalesce(current_setting('request.headers')::json ->> 'x-team', ''), true) $$;
-- Expect: leak public.switch escalate
create function switch(p_desk uuid) returns void language sql security definer as
  $$ update auth.users set raw_app_meta_data = raw_app_meta_data || jsonb_build_object('desk', p_desk) where id = auth.uid() $$;
-- Run.
-- Expect: leak public.deals_of function
create function deals_of(p_team uuid) returns setof deals language plpgsql as
  $$ begin perform set_config('app.team', p_team::text, true); return query select * from deals; end $$;
