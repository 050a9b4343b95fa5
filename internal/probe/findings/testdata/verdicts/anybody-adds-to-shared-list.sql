-- Expect: open public.list_items insert
create table lists (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, name text not null,
  is_public boolean not null default false);
alter table lists enable row level security;
create table list_items (id uuid primary key default gen_random_uuid(), list_id uuid not null references lists, label text not null);
alter table list_items enable row level security;
create policy a on lists for all to authenticated using (user_id = auth.uid());
create policy b on lists for select using (is_public);
create policy c on list_items for select using (exists (select 1 from lists l where l.id = list_id));
create policy d on list_items for insert to authenticated with check (exists (select 1 from lists l where l.id = list_id));
create policy e on list_items for delete to authenticated using (exists (select 1 from lists l where l.id = list_id
  and l.user_id = auth.uid()));
