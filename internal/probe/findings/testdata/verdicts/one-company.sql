-- Expect: open public.parts delete
-- Expect: open public.parts update
-- Expect: open public.quotes delete
-- Expect: open public.quotes update
-- Expect: open public.suppliers delete
-- Expect: open public.suppliers update
create table public.suppliers (id uuid primary key default gen_random_uuid(), name text not null);
create table public.parts (id uuid primary key default gen_random_uuid(), supplier_id uuid references public.suppliers, name text not null);
create table public.quotes (id uuid primary key default gen_random_uuid(), part_id uuid references public.parts, amount numeric);
alter table public.suppliers enable row level security;
alter table public.parts enable row level security;
alter table public.quotes enable row level security;
create policy "staff manage" on public.suppliers for all to authenticated using (true) with check (true);
create policy "staff manage" on public.parts for all to authenticated using (true) with check (true);
create policy "staff manage" on public.quotes for all to authenticated using (true) with check (true);
