-- Rows whose tenant is a key of a JSON document, and lists of users that are searched in other ways.
-- Owner: public.chunks: the tenant in metadata, whose members are in public.members
-- Owner: public.events: the tenant in payload, which the user's token names
-- Owner: public.rooms: the user in people
-- Owner: public.halls: the user in people
-- Owner: public.yards: the user in people
-- Access: public.chunks select owner: allowed
-- Access: public.events select owner: allowed
-- Access: public.rooms select owner: allowed
-- Access: public.halls select owner: allowed
-- Access: public.yards select owner: allowed
create table orgs (id uuid primary key default gen_random_uuid(), name text);
create table members (org_id uuid references orgs, user_id uuid references auth.users, primary key (org_id, user_id));
create table chunks (id bigserial primary key, content text, metadata jsonb not null);
create table events (id bigserial primary key, note text, payload jsonb not null);
create table rooms (id bigserial primary key, title text, people jsonb not null);
create table halls (id bigserial primary key, title text, people jsonb not null);
create table yards (id bigserial primary key, title text, people text not null);
alter table orgs enable row level security;
alter table members enable row level security;
alter table chunks enable row level security;
alter table events enable row level security;
alter table rooms enable row level security;
alter table halls enable row level security;
alter table yards enable row level security;
create policy reads on members for select to authenticated using (user_id = auth.uid());
create policy reads on orgs for select to authenticated using (id in (select org_id from members));
create policy inside on chunks to authenticated using ((metadata ->> 'org')::uuid in (select org_id from members where user_id = auth.uid()));
create policy reads on events for select to authenticated using (payload ->> 'tenant' = auth.jwt() -> 'app_metadata' ->> 'tenant');
create policy reads on rooms for select to authenticated using (auth.uid()::text in (select jsonb_object_keys(people)));
create policy reads on halls for select to authenticated using (jsonb_exists(people, auth.uid()::text));
create policy reads on yards for select to authenticated using (position(auth.uid()::text in people) > 0);
-- Run.
-- Expect: leak public.chunks insert
create policy adds on chunks for insert to authenticated with check (true);
-- Expect: leak public.events user_claim
alter policy reads on events using (payload ->> 'tenant' = auth.jwt() -> 'user_metadata' ->> 'tenant');
-- Expect: leak public.yards read
create policy anybody on yards for select to authenticated using (auth.role() = 'authenticated');
-- Run.
-- The row keeps its tenant in a state of another key.
-- Expect: open public.chunks read
-- Access: public.chunks select stranger where metadata::jsonb @> jsonb_build_object('colour', 'teal'): allowed
create policy by_colour on chunks for select to authenticated using (metadata ->> 'colour' = 'teal');
create policy shown on events for select to authenticated using (payload ->> 'visibility' = 'public');
create policy shown on rooms for select to authenticated using ((people ->> 'is_public')::boolean);
