-- Access: public.depots select owner: allowed
create table depots (id uuid primary key default gen_random_uuid(), name text not null);
create table titles (id uuid primary key default gen_random_uuid(), scope text not null);
create table posts (user_id uuid not null references auth.users, depot_id uuid not null references depots,
  title_id uuid not null references titles, scope text not null, primary key (user_id, depot_id));
alter table depots enable row level security;
alter table titles enable row level security;
alter table posts enable row level security;
create function holds(depot uuid) returns boolean language sql stable security definer set search_path = public
  return exists (select from posts p join titles t on t.id = p.title_id and t.scope = p.scope
    where p.user_id = auth.uid() and p.depot_id = depot);
create policy reads on depots for select to authenticated using (holds(id));
