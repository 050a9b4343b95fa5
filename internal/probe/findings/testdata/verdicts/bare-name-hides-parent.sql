-- Expect: leak public.deals read
-- b.id=id compares the shop with itself, so any shop's owner reads every deal.
create table shops (id uuid primary key default gen_random_uuid(), owner_id uuid not null references auth.users unique, name text);
alter table shops enable row level security;
create policy shops_own on shops for select to authenticated using (owner_id = auth.uid());
create table deals (id uuid primary key default gen_random_uuid(), shop_id uuid not null references shops, body text);
alter table deals enable row level security;
create policy deals_select on deals for select to authenticated using (exists(select 1 from shops b where b.owner_id=auth.uid()
  and b.id=id));
