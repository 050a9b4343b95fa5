-- Expect: open public.award_xp own_xp
-- XP is closed to direct writes, yet a function adds whatever amount the caller names.
create table public.profiles (id uuid primary key references auth.users, handle text, xp int not null default 0,
  level int not null default 1);
create table public.xp_events (id uuid primary key default gen_random_uuid(), user_id uuid not null references public.profiles,
  kind text not null, amount int not null, meta jsonb);
alter table public.profiles enable row level security;
alter table public.xp_events enable row level security;
create policy "Users view their profiles" on public.profiles for select to authenticated using (auth.uid() = id);
create policy "Users view their xp_events" on public.xp_events for select to authenticated using (auth.uid() = user_id);
create policy profiles_update on public.profiles for update to authenticated
  using (id = auth.uid());
revoke update on public.profiles from anon, authenticated;
grant update (handle) on public.profiles to authenticated;
create or replace function public.award_xp(p_kind text, p_amount int, p_meta jsonb default '{}') returns void
  language plpgsql security definer set search_path = public, pg_temp as $$ begin
  if auth.uid() is null or p_amount <= 0 then return; end if;
  insert into xp_events (user_id, kind, amount, meta) values (auth.uid(), p_kind, p_amount, p_meta);
  update profiles set xp = xp + p_amount, level = 1 + (xp + p_amount) / 500 where id = auth.uid();
end $$;
