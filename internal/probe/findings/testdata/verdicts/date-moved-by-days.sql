-- Expect: leak public.three function_writes
-- Expect: leak public.two function_writes
create table loans(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text, return_on timestamptz not null default now());
alter table loans enable row level security; create policy p on loans using (user_id=auth.uid());
create function two(p_id uuid) returns void language sql security definer set search_path=public as $$ update loans set return_on=now()+interval '2 days' where id=p_id $$;
create function three(p_id uuid) returns void language sql security definer set search_path=public as $$ update loans set return_on=now()+interval '3 days' where id=p_id $$;
