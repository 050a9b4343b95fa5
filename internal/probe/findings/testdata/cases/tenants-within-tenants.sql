-- Rooms inside a company. Its members see the rooms that are not private, and only those with a seat read what is said there.
create table companies (id uuid primary key default gen_random_uuid());
create table staff (company uuid references companies, user_id uuid references auth.users,
  role text not null default 'member' check (role in ('owner', 'admin', 'member')), primary key (company, user_id));
create table rooms (id uuid primary key default gen_random_uuid(), company uuid not null references companies,
  is_private boolean not null default false);
create table seats (room uuid references rooms, user_id uuid references auth.users, primary key (room, user_id));
create table lines (id int primary key, room uuid not null references rooms, body text not null);
create table jottings (id int primary key, company uuid not null references companies, user_id uuid not null references auth.users, body text not null);
create schema private;
create function private.rank(c uuid) returns text language sql stable security definer
  return (select role from staff where company = c and user_id = auth.uid());
create function private.seated(r uuid) returns boolean language sql stable security definer
  return exists (select from seats where room = r and user_id = auth.uid());
alter table companies enable row level security;
alter table staff enable row level security;
alter table rooms enable row level security;
alter table seats enable row level security;
alter table lines enable row level security;
alter table jottings enable row level security;
create policy reads on staff for select using (private.rank(company) is not null);
create policy closes on companies for all using (private.rank(id) = 'owner');
create policy reads on rooms for select using (private.rank(company) is not null and (not is_private or private.seated(id)));
create policy reads on seats for select using (user_id = auth.uid());
create policy joins on seats for insert with check (user_id = auth.uid() and room in (select id from rooms));
create policy reads on lines for select using (private.seated(room));
create policy reads on jottings for select using (user_id = auth.uid());
create policy hires on staff for insert with check (private.rank(company) = 'owner');
create function said(r uuid) returns setof lines language sql security definer as $$ select * from lines where room = r and private.seated(r) $$;
-- Run.
-- Expect: open public.seats hidden_parent
create function private.near(r uuid) returns boolean language sql stable security definer
  return exists (select from rooms where id = r and private.rank(company) is not null);
alter policy joins on seats with check (user_id = auth.uid() and private.near(room));
-- Expect: open public.said hidden_parent
create or replace function said(r uuid) returns setof lines language sql security definer as
  $$ select * from lines where room = r and private.near(r) $$;
-- Expect: open public.jotted past_role
create function jotted(c uuid) returns setof jottings language sql security definer as
  $$ select * from jottings where company = c and private.rank(c) is not null $$;
-- Expect: open public.staff member_promote
revoke update on staff from authenticated;
grant update (role) on staff to authenticated;
create policy manages on staff for update using (private.rank(company) in ('owner', 'admin'));
-- Expect: open public.staff escalate
create table weights (id int primary key, user_id uuid not null references auth.users, note text not null);
alter table weights enable row level security;
create policy reads on weights for select using (user_id = auth.uid() or user_id in (select user_id from staff));
