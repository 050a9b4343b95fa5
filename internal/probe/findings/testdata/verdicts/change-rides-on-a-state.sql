-- Expect: open public.cashbook broken_seal
create schema private; grant usage on schema private to authenticated;
create table public.clubs (id uuid primary key default gen_random_uuid(), name text not null);
alter table public.clubs enable row level security;
create table public.club_officers (club_id uuid not null references public.clubs on delete cascade, user_id uuid not null references auth.users (id) on delete cascade, role text not null default 'treasurer' check (role in ('chair', 'treasurer')), primary key (club_id, user_id));
alter table public.club_officers enable row level security;
create function private.club_role(target uuid) returns text language sql stable security definer set search_path = public, pg_temp as $$ select role from club_officers where club_id = target and user_id = auth.uid() $$;
create policy see on public.clubs for select to authenticated using (private.club_role(id) is not null);
create policy see on public.club_officers for select to authenticated using (private.club_role(club_id) is not null);
create table public.cashbook (id uuid primary key default gen_random_uuid(), club_id uuid not null references public.clubs, narrative text not null, cents int not null, state text not null default 'draft' check (state in ('draft', 'booked', 'void')));
alter table public.cashbook enable row level security;
create policy see on public.cashbook for select to authenticated using (private.club_role(club_id) is not null);
create policy edit on public.cashbook for update to authenticated using (private.club_role(club_id) is not null);
create function private.seal_entry() returns trigger language plpgsql set search_path = '' as $$ begin
  if old.state = 'draft' then return new; end if;
  if old.state = 'booked' and new.state = 'void' then return new; end if;
  raise exception 'a booked entry cannot be altered' using errcode = '42501'; end $$;
create trigger seal_entry before update on public.cashbook for each row execute function private.seal_entry();
