create table public.depots (id uuid primary key default gen_random_uuid(), name text not null);
create table public.titles (id uuid primary key default gen_random_uuid(), name text not null, scope_type text not null);
create table public.appointments (id uuid primary key default gen_random_uuid(), principal_id uuid not null, title_id uuid not null references public.titles, scope_type text not null, depot_id uuid references public.depots);
create function public.holds(d uuid) returns boolean language sql stable security definer set search_path = '' as
  $$ select exists (select 1 from public.appointments a join public.titles t on t.id = a.title_id and t.scope_type = a.scope_type where a.principal_id = auth.uid() and a.depot_id = d) $$;
alter table public.depots enable row level security;
alter table public.titles enable row level security;
alter table public.appointments enable row level security;
create policy see on public.titles for select to authenticated using (true);
create policy see on public.depots for select to authenticated using (public.holds(id));
create policy see on public.appointments for select to authenticated using (principal_id = auth.uid() or public.holds(depot_id));
