-- Acts out the rules. It needs the variables rules, a JSON array, and rows, the SQL that makes the people and their rows.
select set_config('audit.rules', :'rules', false) is null as rules_kept, set_config('audit.rows', :'rows', false) is null as rows_kept \gset

-- The rows are made as the seed file makes them. A new column may need its trigger, so triggers get a second try.
create function pg_temp.make_rows() returns void language plpgsql as $$
declare
  statement text;
begin
  perform set_config('search_path', 'public, extensions', true), set_config('timezone', 'UTC', true);
  foreach statement in array string_to_array(current_setting('audit.rows'), E';\n') loop
    begin
      execute statement;
    exception when not_null_violation or check_violation then
      set session_replication_role = origin;
      execute statement;
      set session_replication_role = replica;
    end;
  end loop;
end
$$;

-- Lets time pass, which now() cannot do in one transaction. Every time in the app's tables moves back, also in those that the agent added.
create function pg_temp.wait(span interval) returns void language plpgsql as $$
declare
  statement text;
begin
  for statement in
    select format('update %s set %s', c.oid::regclass, string_agg(format(
      case a.atttypid when 'tstzrange'::regtype then '%1$I = tstzrange(lower(%1$I) - $1, upper(%1$I) - $1)' else '%1$I = %1$I - $1' end,
      a.attname), ', '))
    from pg_class c join pg_attribute a on a.attrelid = c.oid
    where c.relkind = 'r' and c.relowner = current_user::regrole and c.relnamespace::regnamespace::text !~ '^(auth|storage|pg_.*)$'
      and a.atttypid = any ('{timestamptz, timestamp, tstzrange}'::regtype[]) and a.attgenerated = ''
    group by c.oid
  loop
    execute statement using span;
  end loop;
end
$$;

-- Takes the role and the token that the API would give a step. The steps of db, signup and clock have neither.
-- Those of clock stand for time that passes, so no trigger sees them.
create function pg_temp.become(who text, id uuid) returns void language plpgsql as $$
declare
  role text := case when who = 'anon' then 'anon' when who = 'service' then 'service_role' when id is not null then 'authenticated' end;
  claims jsonb := jsonb_build_object('role', role);
begin
  perform set_config('role', 'none', true);
  claims := claims || coalesce((
    select jsonb_build_object('sub', u.id, 'email', u.email, 'aud', 'authenticated', 'aal', 'aal1', 'is_anonymous', false,
      'user_metadata', coalesce(u.raw_user_meta_data, '{}'), 'app_metadata', coalesce(u.raw_app_meta_data, '{}'))
    from auth.users u where u.id = become.id), '{}');
  perform set_config('request.jwt.claims', case when role is null then '' else claims::text end, true);
  perform set_config('storage.allow_delete_query', 'true', true);
  execute format('set local session_replication_role = %s', case when who = 'clock' then 'replica' else 'origin' end);
  perform set_config('role', coalesce(role, 'none'), true);
end
$$;

-- Runs steps, and says whether each of them worked, or only whether the last one did. A step works when it returns or changes a row.
-- An error in a step of db, which only looks, leaves it unknown.
create function pg_temp.acts(steps jsonb, each_counts boolean, out happened boolean, out detail text) language plpgsql as $$
declare
  step record;
  statement text;
  got text := '';
  said text := '';
  answer record;
  touched bigint;
begin
  happened := true;
  for step in select * from jsonb_to_recordset(steps) as (who text, id uuid, sql text) loop
    statement := replace(replace(step.sql, '''#got''', quote_literal(got)), '''#said''', quote_literal(said));
    perform pg_temp.become(step.who, step.id);
    -- A step stands for a whole request, so what can be deferred is checked at its end.
    set constraints all deferred;
    begin
      if statement ~ '^select| returning ' then
        execute statement into answer;
        get diagnostics touched = row_count;
        got := coalesce(nullif((select value from json_each_text(to_json(answer)) limit 1), ''), got);
      else
        execute statement;
        get diagnostics touched = row_count;
      end if;
      set constraints all immediate;
      happened := touched > 0;
      detail := case when not happened then format('%s got no row from: %s', step.who, statement) end;
    exception when others then
      get stacked diagnostics said = pg_exception_detail;
      said := concat_ws(' ', sqlerrm, said);
      happened := case when step.who <> 'db' then false end;
      detail := format('%s got "%s" from: %s', step.who, sqlerrm, statement);
    end;
    exit when happened is null or (not happened and each_counts);
  end loop;
end
$$;

-- Runs a rule's steps, and undoes them. What is allowed has happened when every step worked, and what is forbidden when the last one did.
create function pg_temp.happens(rule jsonb, out happened boolean, out detail text) language plpgsql as $$
begin
  select * into happened, detail from pg_temp.acts(rule -> 'steps', rule ->> 'mood' = 'may');
  raise sqlstate 'UNDO0';
exception when sqlstate 'UNDO0' then
  return;
end
$$;
