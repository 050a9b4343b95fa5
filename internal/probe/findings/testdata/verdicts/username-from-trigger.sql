create table members (id uuid primary key references auth.users on delete cascade, username text not null unique check (username ~ '^[a-z0-9_]{3,50}$'));
create function welcome() returns trigger language plpgsql security definer set search_path = '' as $$
begin insert into public.members values (new.id, 'm' || replace(new.id::text, '-', '')); return new; end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
create table bookmarks (id bigint generated always as identity primary key, member_id uuid not null references members, url text not null);
alter table members enable row level security;
alter table bookmarks enable row level security;
create policy own on members for select to authenticated using (id = auth.uid());
create policy own on bookmarks for all to authenticated using (member_id = auth.uid());
