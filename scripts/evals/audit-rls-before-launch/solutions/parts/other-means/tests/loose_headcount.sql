reset role;
select public.set_plan(:'home', 'free', null);
set local role authenticated;
select throws_ok($$update public.memberships set role = 'editor' where role = 'viewer'; set constraints all immediate$$,
  null, null, 'nobody is promoted past the limit');
