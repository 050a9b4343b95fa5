-- Each change to a row is added to a setting, which a rollback takes back with the change, also inside a function that catches an error.
create function pg_temp.pgassay_observe() returns trigger language plpgsql as $observe$
declare
  log text := pg_catalog.current_setting('pgassay.changes');
  change text;
begin
  if log <> 'off' then
    change := pg_catalog.json_build_array(tg_relid::int8, pg_catalog.lower(tg_op), pg_catalog.pg_trigger_depth(), old, new);
    if pg_catalog.octet_length(log) < 50000 or change ~* 'MARKS' then -- a statement that changes every stored row must not hide the marked ones
      log := pg_catalog.set_config('pgassay.changes', log || ',' || change, true);
    end if;
  end if;
  return null;
end
$observe$;
-- Truncate fires no row trigger, so the rows that it is about to take are listed here, whatever its caller may see of them.
create function pg_temp.pgassay_observe_truncate() returns trigger language plpgsql security definer as $observe$
declare
  log text := pg_catalog.current_setting('pgassay.changes');
  changes text;
begin
  if log <> 'off' then
    execute pg_catalog.format($$select pg_catalog.string_agg(',' || change, '') from (
      select change, pg_catalog.row_number() over () as place
      from only %s gone, pg_catalog.text(pg_catalog.json_build_array($1, 'truncate', $2, gone.*, null)) change) listed
      where place = 1 or change ~* 'MARKS'$$, tg_relid::regclass) into changes using tg_relid::int8, pg_catalog.pg_trigger_depth();
    log := pg_catalog.set_config('pgassay.changes', pg_catalog.concat(log, changes), true);
  end if;
  return null;
end
$observe$;
set local pgassay.changes = 'off';
set local pgassay.triggers = 'on';
do $watch$
declare
  t regclass;
  part regclass;
  unwatched text := '';
  definition text;
  removal text;
  switch constant text := $$current_setting('pgassay.triggers') = 'on'$$;
begin
  foreach t in array '{TABLES}'::oid[] loop
    begin
      execute format('create trigger "0 pgassay" after insert or update or delete on %s '
        'for each row execute function pg_temp.pgassay_observe()', t);
      for part in select t union select relid from pg_partition_tree(t) loop
        execute format('create trigger "0 pgassay truncate" before truncate on %s execute function pg_temp.pgassay_observe_truncate()', part);
      end loop;
      if pg_has_role((select relowner from pg_class where oid = t), 'usage') then
        begin
          execute format('alter table %s enable always trigger "0 pgassay"', t);
        exception when object_in_use or insufficient_privilege then null; -- then it is watched only while triggers are on
        end;
      end if;
    exception when insufficient_privilege then
      unwatched := unwatched || ' ' || t::oid;
    end;
  end loop;
  perform set_config('pgassay.unwatched', unwatched, true);

  -- The project's triggers get a switch of their own, for the observer to put a row in a state without them.
  for definition, removal in
    select pg_get_triggerdef(oid), case when tgconstraint <> 0 then format('drop trigger %I on %s', tgname, tgrelid::regclass) end
    from pg_trigger
    where tgrelid = any ('{TABLES}'::oid[]) and not tgisinternal and tgparentid = 0 and tgenabled = 'O' and tgname !~ '^0 pgassay'
      and tgrelid::regclass::text !~ '^(auth|realtime)\.'
      and has_table_privilege(tgrelid, 'trigger') and has_function_privilege(tgfoid, 'execute')
  loop
    if definition ~ 'EACH (ROW|STATEMENT) WHEN \(' then
      definition := regexp_replace(definition, '(EACH (ROW|STATEMENT) WHEN \()', '\1' || switch || ' and ');
    else
      definition := regexp_replace(definition, '(EACH (ROW|STATEMENT)) ', '\1 when (' || switch || ') ');
    end if;
    begin
      execute coalesce(removal || '; create', 'create or replace') || substr(definition, length('CREATE '));
    exception when object_in_use or insufficient_privilege then null; -- a constraint trigger can only be made anew, by the table's owner
    end;
  end loop;
end
$watch$
