select 'the table ' || c.relnamespace::regnamespace || '.' || c.relname || ' or what protects it', row(c.relacl, c.relowner,
    array(select xmin from pg_policy where polrelid = c.oid order by oid),
    array(select oid from pg_trigger where tgrelid = c.oid and tgenabled = 'D' order by oid))::text
  from pg_class c where c.relrowsecurity and c.relpersistence <> 't' and not c.relispartition
union all
select 'the roles of the database',
    md5(array_agg(row(oid, rolcanlogin, rolbypassrls) order by oid)::text) || (select count(*) from pg_auth_members)
  from pg_roles
