-- Rows whose users are named inside a JSON document: in a list, in a list of objects, under a key, or as the keys themselves.
-- Owner: public.chats: the user in participants
-- Owner: public.crews: the user in hands
-- Owner: public.chunks: the user in metadata
-- Owner: public.letters: the user in envelope
-- Owner: public.invites: the user in guests
-- Owner: public.sheets: the user in rights
-- Access: public.sheets update owner: allowed
-- Access: public.crews update owner: allowed
create table chats (id uuid primary key default gen_random_uuid(), title text, participants jsonb not null default '[]');
create table lines (id uuid primary key default gen_random_uuid(), chat_id uuid not null references chats, body text);
create table crews (id uuid primary key default gen_random_uuid(), plans text, hands jsonb not null check (jsonb_typeof(hands) = 'array'));
create table chunks (id uuid primary key default gen_random_uuid(), content text, metadata jsonb not null);
create table letters (id uuid primary key default gen_random_uuid(), body text, envelope jsonb not null,
  author uuid generated always as ((envelope ->> 'author')::uuid) stored);
create table invites (id uuid primary key default gen_random_uuid(), place text, guests json);
create table sheets (id uuid primary key default gen_random_uuid(), cells text, rights jsonb not null default '{}');
alter table chats enable row level security;
alter table lines enable row level security;
alter table crews enable row level security;
alter table chunks enable row level security;
alter table letters enable row level security;
alter table invites enable row level security;
alter table sheets enable row level security;
create policy reads on chats for select to authenticated using (participants ? auth.uid()::text);
create policy reads on lines for select to authenticated
  using (exists (select from chats c where c.id = chat_id and c.participants @> to_jsonb(auth.uid())));
create policy reads on crews for select to authenticated using (hands @> jsonb_build_array(jsonb_build_object('id', auth.uid())));
create policy edits on crews for update to authenticated
  using (exists (select from jsonb_array_elements(hands) h where h ->> 'id' = auth.uid()::text and h ->> 'role' = 'chief'));
create policy own on chunks to authenticated using (metadata ->> 'user_id' = auth.uid()::text);
create policy own on letters to authenticated using (author = auth.uid());
create policy reads on invites for select to authenticated using (auth.email() in (select json_array_elements_text(guests -> 'asked')));
create policy reads on sheets for select to authenticated using (rights ? auth.uid()::text);
create policy edits on sheets for update to authenticated using (rights ->> auth.uid()::text = 'editor');
-- Run.
-- Expect: leak public.lines read
alter policy reads on lines using (exists (select from chats c where c.participants ? auth.uid()::text));
-- Expect: leak public.letters insert
-- Expect: leak public.letters give_away
alter policy own on letters with check (true);
-- Expect: leak public.find_chunks function
create function find_chunks(words text) returns setof chunks language sql security definer set search_path = ''
  as $$ select * from public.chunks where content ilike '%' || words || '%' $$;
revoke execute on function find_chunks from public, anon;
-- Expect: leak public.crews update
create policy anybody on crews for update to authenticated using (jsonb_array_length(hands) > 0);
-- Expect: leak public.invites read
create policy anybody on invites for select to authenticated using (true);
-- Expect: leak public.sheets delete
create policy anybody on sheets for delete to authenticated using (rights <> '{}');
