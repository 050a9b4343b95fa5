-- Expect: leak public.my_expenses view
create table public.expenses (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, amount numeric, category text not null);
alter table public.expenses enable row level security;
create policy own on public.expenses for all to authenticated using (user_id = auth.uid());
create table public.budgets (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, category text not null, monthly_limit numeric, note text);
alter table public.budgets enable row level security;
create policy own on public.budgets for all to authenticated using (user_id = auth.uid());
create view my_expenses as select e.amount, e.category, b.monthly_limit, b.note from expenses e left join budgets b on b.category = e.category where e.user_id = auth.uid();
