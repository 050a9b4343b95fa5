begin;
select * from no_plan();
create function pg_temp.person(name text) returns uuid language sql security definer as $$
  select id from auth.users where email like name || '@%'
$$;
create function pg_temp.sign_in(name text) returns text language sql as $$
  select set_config('request.jwt.claims', json_build_object('sub', pg_temp.person(name))::text, true)
$$;
create function pg_temp.team(called text) returns uuid language sql as $$ select id from public.teams where name = called $$;
select id as home from public.workspaces where name = 'Harbour' \gset
select id as board from public.projects where name = 'Board' \gset
select id as spring from public.projects where name = 'Spring' \gset
set local role authenticated;
select pg_temp.sign_in('amir');
