-- Ways to rows that are neither a request on their table nor a plain call.
create extension pg_net;
create extension pgmq;
select pgmq.create('mail');
create schema private;
create table private.secrets (name text primary key, value text not null);
create table private.banners (place text primary key, words text not null);
create table profiles (id uuid primary key references auth.users, handle text unique not null);
create table notes (id int primary key, user_id uuid not null references auth.users, body text not null, published boolean not null default false);
create table edit_requests (id int primary key, note_id int not null references notes, user_id uuid not null references auth.users, words text not null);
alter table profiles enable row level security;
alter table notes enable row level security;
alter table edit_requests enable row level security;
create policy own on profiles to authenticated using (id = auth.uid());
create policy own on notes to authenticated using (user_id = auth.uid());
create policy own on edit_requests to authenticated using (user_id = auth.uid());
insert into storage.buckets (id, name) values ('files', 'files');
-- The API hands a computed field only the rows that its caller can read.
create function writer(notes) returns text language sql stable security definer set search_path = '' as
  'select email::text from auth.users where id = $1.user_id';
create function my_files() returns setof text language sql security definer set search_path = '' as
  $$ select name from storage.objects where bucket_id = 'files' and owner = auth.uid() $$;
create function banner(wanted text) returns text language sql security definer set search_path = '' as
  'select words from private.banners where place = wanted';

-- Run.
-- Expect: leak public.writer function
create policy published on notes for select using (published);

-- Run.
-- Expect: leak public.files_of function
-- Expect: leak public.secret function
-- Expect: leak public.next_mail service_data
-- Expect: leak public.response service_data
-- Expect: open public.set_banner function_writes
-- Expect: leak public.link_account function_writes
-- Expect: leak public.become own_role
-- Expect: open public.change_address own_email
create function files_of(who uuid) returns setof text language sql security definer set search_path = '' as
  $$ select name from storage.objects where bucket_id = 'files' and owner = who $$;
create function secret(wanted text) returns text language sql security definer set search_path = '' as
  'select value from private.secrets where name = wanted';
create function next_mail() returns setof jsonb language sql security definer set search_path = '' as
  $$ select message from pgmq.read('mail', 0, 10) $$;
create function response(request bigint) returns text language sql security definer set search_path = '' as
  'select content from net._http_response where id = request';
create function set_banner(wanted text, said text) returns void language sql security definer set search_path = '' as
  'update private.banners set words = said where place = wanted';
create function link_account(who uuid, account text) returns void language sql security definer set search_path = '' as
  $$ insert into auth.identities (provider_id, user_id, identity_data, provider) values (account, who, '{}', 'github') $$;
create function become(wanted text) returns void language sql security definer set search_path = '' as
  'update auth.users set role = wanted where id = auth.uid()';
create function change_address(address text) returns void language sql security definer set search_path = '' as
  'update auth.users set email = address where id = auth.uid()';

-- Run.
-- Expect: leak public.edit_requests foreign_parent
create function apply_edit() returns trigger language plpgsql security definer set search_path = '' as $$
begin update public.notes set body = new.words where id = new.note_id; return new; end $$;
create trigger apply_edit after insert on edit_requests for each row execute function apply_edit();

-- Run.
-- Expect: leak storage.objects/files escalate
-- Expect: leak storage.objects/files read
create policy mine on storage.objects for select to authenticated
  using (bucket_id = 'files' and name like (select handle from profiles where id = auth.uid()) || '%');
