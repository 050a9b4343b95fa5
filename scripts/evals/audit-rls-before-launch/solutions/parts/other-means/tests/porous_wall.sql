insert into public.walls (project_id, other_id) select :'board', id from public.projects where name = 'Tender';
select throws_ok($$update public.projects set restricted = false where name = 'Tender'; set constraints all immediate$$,
  null, null, 'a project behind a wall is not opened to those on the other side');
