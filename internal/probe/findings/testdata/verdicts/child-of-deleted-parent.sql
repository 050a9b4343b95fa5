-- Expect: open public.photos hidden_parent
create table albums (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, title text not null, is_public boolean not null default false, deleted_at timestamptz);
alter table albums enable row level security;
create table photos (id uuid primary key default gen_random_uuid(), album_id uuid not null references albums, url text not null);
alter table photos enable row level security;
create function album_public(a uuid) returns boolean language sql stable security definer set search_path = public as $$ select is_public from albums where id = a $$;
create policy a on albums for select using (user_id = auth.uid() or is_public and deleted_at is null);
create policy p on photos for select using (album_public(album_id));
