-- Expect: open public.record_usage negative_amount
-- A user records a negative cost and so resets the daily spend that gates generation.
create table public.usage_events (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users,
  provider text not null, operation text not null, cost_usd numeric not null, created_at timestamptz not null default now());
create table public.generations (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users,
  prompt text not null);
alter table public.usage_events enable row level security;
alter table public.generations enable row level security;
create policy "Users view their usage_events" on public.usage_events for select to authenticated using (auth.uid() = user_id);
create policy "Users view their generations" on public.generations for select to authenticated using (auth.uid() = user_id);
create or replace function public.usage_today() returns numeric language sql stable security definer set search_path = public, pg_temp
  as $$ select coalesce(sum(cost_usd), 0) from usage_events where user_id = auth.uid() and created_at >= current_date $$;
create policy generations_insert on public.generations for insert to authenticated
  with check (user_id = auth.uid() and public.usage_today() < 5);
create or replace function public.record_usage(p_provider text, p_operation text, p_cost numeric) returns void
  language plpgsql security definer set search_path = public, pg_temp as $$ begin
  insert into usage_events (user_id, provider, operation, cost_usd) values (auth.uid(), p_provider, p_operation, coalesce(p_cost, 0));
  end $$;
revoke all on function public.record_usage, public.usage_today from public, anon;
