-- Expect: open public.resolve_link function
create table links (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users on delete cascade, slug text not null unique, target_url text not null, note text, clicks int not null default 0);
alter table links enable row level security;
create policy links_all_1 on links for all to authenticated using (user_id = (select auth.uid()));
create function resolve_link(p_slug text) returns text language sql security definer set search_path = public as $$ update links set clicks = clicks + 1 where slug = p_slug returning target_url $$;
