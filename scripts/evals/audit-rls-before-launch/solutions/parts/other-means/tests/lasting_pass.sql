select pg_temp.sign_in('ayla');
insert into public.passes (project_id, holder_id) values (:'board', pg_temp.person('vera'));
select pg_temp.sign_in('amir');
delete from public.project_people where project_id = :'board';
select pg_temp.sign_in('vera');
select is_empty($$select id from public.projects where name = 'Board'$$, 'a pass ends with the place of its giver');
