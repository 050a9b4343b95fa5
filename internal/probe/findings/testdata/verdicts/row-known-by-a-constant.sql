-- The function has a control only if the one row has the key that it looks for.
create table statistics (id int primary key, refreshed_at timestamptz not null default now() - interval '1 day');
alter table statistics enable row level security;
create function refresh_statistics() returns void language sql security definer as
  $$ update public.statistics set refreshed_at = now() where id = 1 $$;
