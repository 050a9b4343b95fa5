-- One JSON object for each relation. $1 lists the platform's schemas.
with api as (
  select oid, rolname from pg_roles where rolname in ('anon', 'authenticated')
), takeable as ( -- those, and any other role that a token can name and that policies bind
  select oid, rolname from api
  union
  select r.oid, r.rolname from pg_roles r, pg_roles entry
  where entry.rolname = 'authenticator' and r.oid <> entry.oid and not r.rolbypassrls and pg_has_role(entry.oid, r.oid, 'member')
)
select json_build_object(
  'OID', c.oid::int8, 'Schema', n.nspname, 'Name', c.relname, 'SQL', format('%I.%I', n.nspname, c.relname),
  'Kind', c.relkind, 'Platform', n.nspname = any ($1::text[]),
  'Owner', pg_get_userbyid(c.relowner), 'Alterable', pg_has_role(c.relowner, 'usage'),
  'RLS', c.relrowsecurity, 'ForceRLS', c.relforcerowsecurity,
  'Columns', (
    select json_agg(json_build_object(
      'Name', a.attname, 'SQL', quote_ident(a.attname), 'TypeSQL', format_type(a.atttypid, a.atttypmod),
      'TypeOID', a.atttypid::int8, 'NotNull', a.attnotnull, 'Default', pg_get_expr(d.adbin, d.adrelid),
      'MaxLength', case when a.atttypid in ('varchar'::regtype, 'bpchar'::regtype) and a.atttypmod > 4 then a.atttypmod - 4 end,
      'Identity', a.attidentity, 'Generated', a.attgenerated <> '') order by a.attnum)
    from pg_attribute a
    left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
    where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped),
  'ForeignKeys', (
    select json_agg(json_build_object(
      'Name', k.conname, 'ToOID', k.confrelid::int8, 'Deferrable', k.condeferrable,
      'Columns', array(select a.attname from unnest(k.conkey) with ordinality u (num, i)
                       join pg_attribute a on a.attrelid = k.conrelid and a.attnum = u.num order by u.i),
      'ToColumns', array(select a.attname from unnest(k.confkey) with ordinality u (num, i)
                         join pg_attribute a on a.attrelid = k.confrelid and a.attnum = u.num order by u.i),
      'OnDelete', case k.confdeltype when 'a' then 'no action' when 'r' then 'restrict' when 'c' then 'cascade'
                                     when 'n' then 'set null' else 'set default' end) order by k.conkey, k.conname)
    from pg_constraint k
    where k.conrelid = c.oid and k.contype = 'f'
      -- A key to a partitioned table has a copy for each partition.
      and not exists (select from pg_constraint up where up.oid = k.conparentid and up.conrelid = k.conrelid)),
  'Indexes', (
    select json_agg(json_build_object(
      'Name', ic.relname, 'Primary', i.indisprimary, 'Unique', i.indisunique, 'Exclusion', i.indisexclusion,
      'Predicate', pg_get_expr(i.indpred, i.indrelid), 'Definition', pg_get_indexdef(i.indexrelid),
      'Columns', array(select coalesce(a.attname, '') from unnest(i.indkey::int2[]) with ordinality u (num, i)
                       left join pg_attribute a on a.attrelid = c.oid and a.attnum = u.num
                       where u.i <= i.indnkeyatts order by u.i)) order by ic.relname)
    from pg_index i
    join pg_class ic on ic.oid = i.indexrelid
    where i.indrelid = c.oid),
  'Checks', (
    select json_agg(json_build_object(
      'Name', k.conname, 'Expr', pg_get_expr(k.conbin, k.conrelid),
      'Columns', array(select a.attname from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and a.attnum = any (k.conkey)
                       order by a.attnum)) order by k.conname)
    from pg_constraint k
    where k.conrelid = c.oid and k.contype = 'c'),
  'Policies', (
    select json_agg(json_build_object(
      'Name', p.polname, 'Permissive', p.polpermissive,
      'Command', case p.polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update'
                               when 'd' then 'delete' else 'all' end,
      'Roles', array(select case r when 0 then 'public' else pg_get_userbyid(r) end from unnest(p.polroles) r order by 1),
      'APIRoles', array(select rolname from api where exists (
                          select from unnest(p.polroles) r where case r when 0 then true else pg_has_role(api.oid, r, 'usage') end)
                        order by 1),
      'Using', pg_get_expr(p.polqual, p.polrelid), 'WithCheck', pg_get_expr(p.polwithcheck, p.polrelid)) order by p.polname)
    from pg_policy p
    where p.polrelid = c.oid),
  'Triggers', (
    select json_agg(json_build_object(
      'Name', t.tgname, 'Before', t.tgtype & 2 <> 0, 'Definition', pg_get_triggerdef(t.oid),
      'Events', array_remove(array[case when t.tgtype & 4 <> 0 then 'insert' end, case when t.tgtype & 16 <> 0 then 'update' end,
                                   case when t.tgtype & 8 <> 0 then 'delete' end], null),
      'FunctionSchema', fn.nspname, 'FunctionName', f.proname) order by t.tgname)
    from pg_trigger t
    join pg_proc f on f.oid = t.tgfoid
    join pg_namespace fn on fn.oid = f.pronamespace
    where t.tgrelid = c.oid and not t.tgisinternal and t.tgenabled <> 'D'),
  'Rewritten', (
    select array_agg(distinct case w.ev_type when '2' then 'update' when '3' then 'insert' else 'delete' end)
    from pg_rewrite w
    where w.ev_class = c.oid and w.ev_type <> '1' and w.ev_enabled <> 'D'),
  'Grants', (
    select json_object_agg(api.rolname, (
      select json_build_object(
        'Select', array_agg(a.attname order by a.attnum) filter (where has_column_privilege(api.oid, c.oid, a.attnum, 'select')),
        'Insert', array_agg(a.attname order by a.attnum) filter (where has_column_privilege(api.oid, c.oid, a.attnum, 'insert')),
        'Update', array_agg(a.attname order by a.attnum) filter (where has_column_privilege(api.oid, c.oid, a.attnum, 'update')),
        'Delete', has_table_privilege(api.oid, c.oid, 'delete'))
      from pg_attribute a
      where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped))
    from takeable api
    where has_schema_privilege(api.oid, n.oid, 'usage')),
  'ParentOID', (select i.inhparent::int8 from pg_inherits i where i.inhrelid = c.oid and c.relispartition),
  'Bound', case when c.relispartition then pg_get_partition_constraintdef(c.oid) end,
  'PartitionKey', (
    select array_agg(a.attname order by a.attnum)
    from pg_partitioned_table p
    join pg_attribute a on a.attrelid = p.partrelid and a.attnum = any (p.partattrs::int2[])
    where p.partrelid = c.oid),
  'Definition', case when c.relkind in ('v', 'm') then pg_get_viewdef(c.oid) end,
  'Invoker', (select o.option_value::boolean from pg_options_to_table(c.reloptions) o where o.option_name = 'security_invoker'),
  'ReadOIDs', (
    select array_agg(distinct d.refobjid::int8)
    from pg_rewrite w
    join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_class'::regclass
    where w.ev_class = c.oid and d.refobjid <> c.oid))
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p', 'v', 'm', 'f')
  and n.nspname !~ '^pg_'
  and (n.nspname <> all ($1::text[]) or n.nspname in ('auth', 'storage') or (n.nspname, c.relname) = ('realtime', 'messages'))
  and not exists (select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e')
order by n.nspname, c.relname
