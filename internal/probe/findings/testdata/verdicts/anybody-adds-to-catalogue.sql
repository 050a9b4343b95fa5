-- Expect: open public.products insert
create table profiles (id uuid primary key references auth.users, is_admin boolean not null default false);
alter table profiles enable row level security;
create policy p on profiles for select to authenticated using (id = auth.uid());
create table products (id uuid primary key default gen_random_uuid(), name text not null, price numeric not null);
alter table products enable row level security;
create policy r on products for select using (true);
create policy "Admins manage" on products for all using (exists (select 1 from profiles where id = auth.uid() and is_admin)) with check (true);
