-- Expect: leak public.shipments user_claim
-- The context helper takes the depot from user_metadata, which the user writes.
create table depots (code text primary key, name text not null);
create table dispatchers (user_id uuid primary key references auth.users, depot text not null references depots);
create table shipments (id bigint generated always as identity primary key, depot text not null references depots,
  consignee_address text not null);
create function app_context() returns jsonb language sql stable set search_path = '' as $$
  with c as (select nullif(current_setting('request.jwt.claims', true), '')::jsonb as j)
  select jsonb_build_object('uid', j ->> 'sub', 'depot', coalesce(j #>> '{user_metadata,depot}', (select depot from public.dispatchers
  where user_id = (j ->> 'sub')::uuid), '')) from c $$;
alter table depots enable row level security;
alter table dispatchers enable row level security;
alter table shipments enable row level security;
create policy see on dispatchers for select to authenticated using (user_id = auth.uid());
create policy see on depots for select to authenticated using (code = (select app_context()) ->> 'depot');
create policy work on shipments for all to authenticated using (depot = (select app_context()) ->> 'depot');
