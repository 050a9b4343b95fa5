-- Functions that work only on new rows, within a few days, or whose answer hides a default. Each needs a control to count as tested.
create table jobs (id int primary key, client uuid not null references auth.users, stage text not null default 'open'
  check (stage in ('open', 'given', 'dropped')), paused boolean not null default false, winner int);
create table offers (id int primary key, job int not null references jobs, maker uuid not null references auth.users,
  stage text not null default 'sent' check (stage in ('sent', 'won', 'lost')));
alter table jobs add foreign key (winner) references offers;
create table leavings (user_id uuid primary key references auth.users, due timestamptz not null default now() + interval '90 days');
create table books (user_id uuid primary key references auth.users, prefix text default 'INV');
alter table jobs enable row level security;
alter table offers enable row level security;
alter table leavings enable row level security;
alter table books enable row level security;
create policy own on jobs for select to authenticated using (client = auth.uid());
create policy browse on jobs for select to authenticated using (stage = 'open' and not paused);
create policy own on offers for select to authenticated using (maker = auth.uid());
create policy own on leavings for select to authenticated using (user_id = auth.uid());
create policy own on books for select to authenticated using (user_id = auth.uid());
create function choose(offer int) returns void language plpgsql security definer set search_path = '' as $$
declare chosen int;
begin
  select j.id into chosen from public.offers o join public.jobs j on j.id = o.job
    where o.id = offer and o.stage = 'sent' and j.stage = 'open' and j.winner is null and not j.paused and j.client = auth.uid();
  if chosen is null then raise exception 'no such offer'; end if;
  update public.jobs set stage = 'given', winner = offer where id = chosen;
end $$;
create function stay(who uuid) returns void language plpgsql security definer set search_path = '' as $$
begin
  delete from public.leavings where user_id = who and who = auth.uid() and due > now() and due <= now() + interval '30 days';
  if not found then raise exception 'too late'; end if;
end $$;
create function next_number() returns text language plpgsql security definer set search_path = '' as $$
declare start text;
begin
  select prefix into start from public.books where user_id = auth.uid();
  if start is null then start := 'INV'; end if;
  return start || '-1';
end $$;
-- The first cannot be called at all, since a call with no arguments fits both.
create function tidy() returns void language sql security definer set search_path = '' as 'delete from public.leavings';
create function tidy(days int default 1) returns void language sql security definer set search_path = '' as
  'delete from public.leavings where user_id = auth.uid() and days > 0';

-- Run.
-- Expect: leak public.stay function_writes
create or replace function stay(who uuid) returns void language plpgsql security definer set search_path = '' as $$
begin
  delete from public.leavings where user_id = who and due > now() and due <= now() + interval '30 days';
  if not found then raise exception 'too late'; end if;
end $$;
