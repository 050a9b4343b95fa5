insert into public.team_people select :'home', id, pg_temp.person('vera') from public.teams where name in ('New starters', 'Outreach');
insert into public.team_links values (:'home', pg_temp.team('Outreach'), pg_temp.team('New starters'));
insert into public.team_links values (:'home', pg_temp.team('Planning'), pg_temp.team('New starters'));
insert into public.team_links values (:'home', pg_temp.team('Leadership'), pg_temp.team('Planning'));
delete from public.team_people where team_id = pg_temp.team('New starters');
select pg_temp.sign_in('vera');
select is_empty($$select id from public.projects where name = 'Board'$$, 'leaving a team ends its access');
