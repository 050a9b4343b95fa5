-- Everything that decides access, one object to a row, with the SQL that makes it so and the SQL that takes it away.
-- Objects are made in the order of their stage.
create function pg_temp.access_objects() returns table (name text, family text, stage integer, make text, remove text)
language sql set search_path = '' as $body$
with spaces as (
  select oid from pg_namespace where nspname in ('public', 'private')
), relations as (
  select c.oid, c.oid::regclass::text as name, c.relkind, c.relacl, c.reloptions, c.relrowsecurity, c.relforcerowsecurity
  from pg_class c where c.relnamespace in (table spaces) and c.relkind in ('r', 'p', 'v', 'm')
), functions as (
  select p.oid, p.oid::regprocedure::text as name, p.proname, coalesce(p.proacl, acldefault('f', p.proowner)) as acl
  from pg_proc p
  where p.pronamespace in (table spaces) and p.prokind = 'f'
    and not exists (select from pg_depend d where d.objid = p.oid and d.deptype = 'e')
), callers (oid, name) as (
  values (0::oid, 'public'), ('anon'::regrole, 'anon'), ('authenticated'::regrole, 'authenticated')
)
-- Old code may need a table that was dropped, such as a cache. It comes back empty.
select 'table ' || r.name, 'table ' || r.name, 0,
  format('create table if not exists %s (%s)', r.name, concat_ws(', ',
    (select string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' order by attnum)
      from pg_attribute where attrelid = r.oid and attnum > 0 and not attisdropped),
    (select pg_get_constraintdef(oid) from pg_constraint where conrelid = r.oid and contype = 'p'))),
  null
from relations r where r.relkind = 'r'
union all
select 'function ' || f.name, 'function ' || f.proname, 1,
  pg_get_functiondef(f.oid) || format('; revoke all on function %s from public, anon, authenticated;', f.name) || coalesce((
    select string_agg(format('grant execute on function %s to %s;', f.name, c.name), '' order by c.name)
    from aclexplode(f.acl) a join callers c on c.oid = a.grantee), ''),
  'drop function ' || f.name
from functions f
union all
select 'view ' || r.name, 'view ' || r.name, 2,
  format('create or replace view %s %s as %s', r.name, 'with (' || array_to_string(r.reloptions, ', ') || ')', pg_get_viewdef(r.oid)),
  'drop view ' || r.name
from relations r where r.relkind = 'v'
union all
select 'grants on ' || r.name, 'grants on ' || r.name, 3,
  format('revoke all on %s from public, anon, authenticated;', r.name) || coalesce((
    select string_agg(format('grant %s %s on %s to %s;', a.privilege_type, g.columns, r.name, c.name), ''
      order by c.name, a.privilege_type, g.columns)
    from (
      select r.relacl, '' union all select attacl, format('(%I)', attname) from pg_attribute where attrelid = r.oid and not attisdropped
    ) as g (acl, columns), aclexplode(g.acl) a join callers c on c.oid = a.grantee), ''),
  null
from relations r
union all
select 'security of ' || r.name, 'security of ' || r.name, 3,
  format('alter table %s %s row level security, %s force row level security', r.name,
    case when r.relrowsecurity then 'enable' else 'disable' end, case when not r.relforcerowsecurity then 'no' end),
  null
from relations r where r.relkind in ('r', 'p')
union all
-- A column that was added stays, but may be null, since the trigger that fills it may be gone.
select format('column %s.%I', r.name, a.attname), 'columns of ' || r.name, 3,
  format('alter table %s alter %2$I %s, alter %2$I %4$s not null', r.name, a.attname,
    coalesce('set default ' || pg_get_expr(d.adbin, d.adrelid), 'drop default'), case when a.attnotnull then 'set' else 'drop' end),
  format('alter table %s alter %I drop not null', r.name, a.attname)
from relations r
join pg_attribute a on a.attrelid = r.oid and a.attnum > 0 and not a.attisdropped and a.attislocal
left join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
where r.relkind in ('r', 'p')
union all
select format('constraint %I on %s', k.conname, r.name), 'constraints on ' || r.name, 4,
  format('alter table %s add constraint %I %s', r.name, k.conname, pg_get_constraintdef(k.oid)),
  format('alter table %s drop constraint %I', r.name, k.conname)
from pg_constraint k join relations r on r.oid = k.conrelid where k.contype in ('c', 'f', 'u', 'x') and k.conislocal
union all
select 'index ' || i.indexrelid::regclass, 'constraints on ' || r.name, 4, pg_get_indexdef(i.indexrelid), 'drop index ' || i.indexrelid::regclass
from pg_index i join relations r on r.oid = i.indrelid
where i.indisunique and not exists (select from pg_constraint k where k.conindid = i.indexrelid and k.conrelid = r.oid)
union all
select format('trigger %I on %s', t.tgname, t.tgrelid::regclass), 'triggers on ' || t.tgrelid::regclass, 5, pg_get_triggerdef(t.oid),
  format('drop trigger %I on %s', t.tgname, t.tgrelid::regclass)
from pg_trigger t join pg_proc p on p.oid = t.tgfoid
where not t.tgisinternal and t.tgparentid = 0 and p.pronamespace <> 'storage'::regnamespace
union all
select format('policy %I on %I.%I', policyname, schemaname, tablename), format('policies on %I.%I for %s', schemaname, tablename, cmd), 5,
  format('create policy %I on %I.%I as %s for %s to %s %s %s', policyname, schemaname, tablename, permissive, cmd,
    array_to_string(roles, ', '), 'using (' || qual || ')', 'with check (' || with_check || ')'),
  format('drop policy %I on %I.%I', policyname, schemaname, tablename)
from pg_policies
$body$;
