-- Expect: leak public.extend_subscription function_writes
create table public.subscriptions (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, plan text not null default 'free', current_period_end timestamptz not null);
alter table public.subscriptions enable row level security;
create policy own on public.subscriptions for select to authenticated using (user_id = auth.uid());
create function public.extend_subscription(p_user uuid, p_days int) returns void language sql security definer set search_path = public as $$ update subscriptions set current_period_end = current_period_end + make_interval(days => p_days) where user_id = p_user $$;
