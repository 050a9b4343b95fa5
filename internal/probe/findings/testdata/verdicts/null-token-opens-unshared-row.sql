-- Expect: open public.open_shared_report function
-- IS NOT DISTINCT FROM lets a NULL token open every report that was never shared.
create table reports (id bigint generated always as identity primary key, analyst uuid not null references auth.users (id),
  findings text not null, share_token uuid unique);
alter table reports enable row level security;
create policy own on reports for all to authenticated using (analyst = (auth.jwt() ->> 'sub')::uuid);
create function open_shared_report(p_id bigint, p_token uuid default null) returns jsonb
  language plpgsql stable security definer set search_path = public, pg_temp as $$
declare r reports%rowtype;
begin
  select * into strict r from reports where id = p_id and share_token is not distinct from p_token;
  return jsonb_build_object('findings', r.findings);
exception when no_data_found then return jsonb_build_object('error', 'not found');
end $$;
