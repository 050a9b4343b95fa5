-- Expect: leak public.onboard escalate
create table coupons(id uuid primary key default gen_random_uuid(), token text unique not null);
create table projects(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
create table profiles(id uuid primary key references auth.users, name text, can_audit boolean not null default false, coupon uuid);
alter table projects enable row level security; alter table profiles enable row level security; alter table coupons enable row level security;
create policy p on profiles for select using(id=auth.uid());
create policy o on projects using(user_id=auth.uid() or exists(select 1 from profiles where id=auth.uid() and can_audit));
create function onboard(p_token text, p_audit boolean) returns void language sql security definer set search_path=public as $$ update profiles set can_audit=p_audit, coupon=(select id from coupons where token=p_token) where id=auth.uid() $$;
