-- Expect: open public.purchases own_state
create schema private; grant usage on schema private to authenticated;
create table public.films (id uuid primary key default gen_random_uuid(), title text not null);
alter table public.films enable row level security;
create table public.purchases (id uuid primary key default gen_random_uuid(), buyer_id uuid not null references auth.users (id) on delete cascade, film_id uuid not null references public.films, state text not null default 'started' check (state in ('started', 'settled', 'failed')));
alter table public.purchases enable row level security;
create table public.unlocks (user_id uuid not null references auth.users (id) on delete cascade, film_id uuid not null references public.films, primary key (user_id, film_id));
alter table public.unlocks enable row level security;
create policy catalogue on public.films for select using (true);
create policy mine on public.purchases for select to authenticated using (buyer_id = auth.uid());
create policy mine on public.unlocks for select to authenticated using (user_id = auth.uid());
create policy begin_purchase on public.purchases for insert to authenticated with check (buyer_id = auth.uid());
create function private.unlock_on_settle() returns trigger language plpgsql security definer set search_path = public, pg_temp as $$ begin insert into unlocks values (new.buyer_id, new.film_id) on conflict do nothing; return null; end $$;
create trigger unlock after insert or update on public.purchases for each row when (new.state = 'settled') execute function private.unlock_on_settle();
