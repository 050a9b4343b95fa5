-- Puts one fault back, however it was mended: it undoes as few of the changes to the database as make the fault's rules fail again.
-- It needs the variables objects, which is what access_objects() gave at the start, and rules, which here are only the fault's.
create temp table changes as
select row_number() over (order by coalesce(was.stage, now.stage), name)::integer as id, coalesce(was.family, now.family) as family,
  coalesce(was.stage, now.stage) as stage, was.make, now.remove
from jsonb_to_recordset(:'objects') as was (name text, family text, stage integer, make text)
full join pg_temp.access_objects() as now using (name)
where was.make is distinct from now.make and (was.make is not null or now.remove is not null);

-- A statement that does not apply is passed over. Whether enough was undone shows in the rules.
create function pg_temp.attempt(statement text) returns boolean language plpgsql as $$
begin
  execute statement;
  return true;
exception when others then
  return false;
end
$$;

create function pg_temp.undo(ids integer[]) returns void language plpgsql set check_function_bodies = off as $$
declare
  change record;
begin
  -- A function or a view that stays is replaced where it stands, since others depend on it.
  for change in select * from changes where id = any (ids) and (stage > 2 or make is null) and remove is not null order by id desc loop
    perform pg_temp.attempt(change.remove);
  end loop;
  for change in select * from changes where id = any (ids) and make is not null order by id loop
    if not pg_temp.attempt(change.make) and change.stage <= 2 then
      perform pg_temp.attempt(concat(change.remove, ';', change.make));
    end if;
  end loop;
end
$$;

create function pg_temp.reopens(ids integer[], out reopened boolean) language plpgsql as $$
begin
  perform pg_temp.undo(ids);
  reopened := not exists (
    select from jsonb_array_elements(current_setting('audit.rules')::jsonb) as rule where (pg_temp.happens(rule)).happened is not true);
  raise sqlstate 'UNDO0';
exception when sqlstate 'UNDO0' then
  return;
end
$$;

-- Starts from all of the changes, and spares ever smaller runs of them. Single ones are tried until none can be spared,
-- since one may have been needed only to make up for another.
create function pg_temp.fewest(out ids integer[]) language plpgsql as $$
declare
  size integer;
  at integer;
  fewer integer[];
  earlier integer[];
begin
  perform pg_temp.make_rows();
  ids := array(select id from changes order by id);
  if pg_temp.reopens(ids) is not true then
    raise 'undoing every change does not bring the fault back';
  end if;
  size := cardinality(ids);
  while size > 0 loop
    at := 1;
    earlier := ids;
    while at <= cardinality(ids) loop
      fewer := ids[:at - 1] || ids[at + size:];
      if pg_temp.reopens(fewer) then ids := fewer; else at := at + size; end if;
    end loop;
    size := case when size = 1 and ids <> earlier then 1 else size / 2 end;
  end loop;
  raise sqlstate 'UNDO0';
exception when sqlstate 'UNDO0' then
  return;
end
$$;

-- An object that is taken away may have replaced one of another name. That one comes back, so that no more is broken than was.
select pg_temp.undo(ids || array(
  select old.id from changes old join changes new using (family) where old.remove is null and new.make is null and new.id = any (ids)))
from pg_temp.fewest() as ids;
