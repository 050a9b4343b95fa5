create table credit_entries (id int primary key, user_id uuid not null references auth.users, delta int not null);
alter table credit_entries enable row level security;
create policy reads on credit_entries for select to authenticated using (user_id = auth.uid());
create policy spends on credit_entries for insert to authenticated with check (user_id = auth.uid() and delta < 0);
create view balances with (security_invoker) as select user_id, sum(delta) from credit_entries group by user_id;
