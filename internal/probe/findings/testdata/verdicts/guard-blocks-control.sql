create table public.clubs (id uuid primary key default gen_random_uuid(), founder_id uuid not null references auth.users, name text not null);
create table public.club_seats (club_id uuid references public.clubs on delete cascade, user_id uuid references auth.users, role text not null check (role in ('owner', 'member')), primary key (club_id, user_id));
create function public.in_club(c uuid) returns boolean language sql stable security definer set search_path = '' as
  $$ select exists (select 1 from public.club_seats where club_id = c and user_id = auth.uid()) $$;
create function public.may_unseat(c uuid, who uuid) returns boolean language plpgsql security definer set search_path = '' as $$ begin
  if who = auth.uid() then raise exception 'not on yourself'; end if;
  if not exists (select 1 from public.club_seats where club_id = c and user_id = auth.uid() and role = 'owner') then raise exception 'you may not manage this club'; end if;
  return true; end $$;
create function public.keep_founder() returns trigger language plpgsql set search_path = '' as $$ begin
  if exists (select 1 from public.clubs where id = old.club_id and founder_id = old.user_id) then raise exception 'the founder stays'; end if;
  return old; end $$;
create trigger keep_founder before delete on public.club_seats for each row execute function public.keep_founder();
alter table public.clubs enable row level security;
alter table public.club_seats enable row level security;
create policy see on public.clubs for select to authenticated using (public.in_club(id));
create policy see on public.club_seats for select to authenticated using (public.in_club(club_id));
create policy unseat on public.club_seats for delete to authenticated using (user_id = auth.uid() or public.may_unseat(club_id, user_id));
