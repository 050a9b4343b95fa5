create table page_views (id uuid primary key default gen_random_uuid(), path text not null, created_at timestamptz not null default now());
alter table page_views enable row level security;
create policy page_views_all_2 on page_views for all to authenticated using (auth.jwt()->'app_metadata'->>'role'='admin') with check (auth.jwt()->'app_metadata'->>'role'='admin');
create function track(p_path text) returns void language sql security definer set search_path=public as $$
  insert into page_views(path) values(left(p_path,200))
$$;
