-- Functions that reach what is no row of the project's: the Auth service's tables, the schema itself, the Vault and the scheduler.
create extension pg_cron;
create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
alter table notes enable row level security;
create policy own on notes to authenticated using (user_id = auth.uid());
create policy second_factor on notes as restrictive to authenticated using (
  auth.jwt() ->> 'aal' = 'aal2' or not exists (select from auth.mfa_factors where user_id = auth.uid() and status = 'verified'));
grant select on auth.mfa_factors to authenticated;
create function my_sessions() returns table (id uuid, ip inet, agent text) language sql security definer set search_path = '' as
  'select id, ip, user_agent from auth.sessions where user_id = auth.uid()';
create function end_session(session uuid) returns void language sql security definer set search_path = '' as
  'delete from auth.sessions where id = session and user_id = auth.uid()';
create function my_providers() returns setof text language sql security definer set search_path = '' as
  'select provider from auth.identities where user_id = auth.uid()';
create function my_factors() returns setof text language sql security definer set search_path = '' as
  $$ select friendly_name from auth.mfa_factors where user_id = auth.uid() and status = 'verified' $$;
create function my_logins() returns setof json language sql security definer set search_path = '' as
  $$ select payload from auth.audit_log_entries where payload ->> 'actor_id' = auth.uid()::text $$;
create function keep_my_key(key text) returns void language plpgsql security definer set search_path = '' as $$
begin
  delete from vault.secrets where name = 'key:' || auth.uid();
  perform vault.create_secret(key, 'key:' || auth.uid());
end $$;
create function remind_me(words text) returns void language plpgsql security definer set search_path = '' as $$
begin perform cron.schedule('note:' || auth.uid(), '0 9 * * *', format('select pg_notify(%L, %L)', 'notes', words)); end $$;
create function count_mine() returns bigint language plpgsql security definer set search_path = '' as $$
begin
  drop table if exists pg_temp.mine;
  create temp table mine as select id from public.notes where user_id = auth.uid();
  return (select count(*) from pg_temp.mine);
end $$;
create function retire(name text) returns void language plpgsql security definer set search_path = '' as $$
begin
  if auth.role() is distinct from 'service_role' then raise exception 'only for the server'; end if;
  execute format('drop table if exists public.%I', name);
end $$;

-- Run.
-- Expect: leak public.sessions_of function
-- Expect: leak public.identity_of function
-- Expect: leak public.refresh_tokens function
-- Expect: leak public.logins function
-- Expect: leak public.end_session function_writes
-- Expect: leak public.drop_factors function_writes
create function sessions_of(who uuid) returns setof text language sql security definer set search_path = '' as
  'select user_agent from auth.sessions where user_id = who';
create function identity_of(who uuid) returns setof jsonb language sql security definer set search_path = '' as
  $$ select identity_data from auth.identities where user_id = who and provider = 'google' $$;
create function refresh_tokens() returns setof text language sql security definer set search_path = '' as
  'select token::text from auth.refresh_tokens';
create function logins() returns setof json language sql security definer set search_path = '' as
  'select payload from auth.audit_log_entries';
create or replace function end_session(session uuid) returns void language sql security definer set search_path = '' as
  'delete from auth.sessions where id = session';
create function drop_factors(who uuid) returns void language sql security definer set search_path = '' as
  'delete from auth.mfa_factors where user_id = who';

-- Run.
-- Expect: leak public.retire tampering
-- Expect: leak public.open_notes tampering
-- Expect: leak public.set_secret tampering
-- Expect: leak public.schedule tampering
-- Expect: leak public.publish tampering
create or replace function retire(name text) returns void language plpgsql security definer set search_path = '' as $$
begin execute format('drop table if exists public.%I', name); end $$;
create function open_notes() returns void language plpgsql security definer set search_path = '' as $$
begin alter policy own on public.notes using (true); end $$;
create function set_secret(label text, value text) returns void language plpgsql security definer set search_path = '' as $$
begin perform vault.update_secret((select id from vault.secrets where name = label), value); end $$;
create function schedule(command text) returns void language plpgsql security definer set search_path = '' as $$
begin perform cron.schedule('* * * * *', command); end $$;
create function publish(bucket text) returns void language sql security definer set search_path = '' as
  'update storage.buckets set public = true where id = bucket';
