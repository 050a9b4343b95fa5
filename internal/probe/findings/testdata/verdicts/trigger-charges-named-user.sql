-- Expect: leak public.charges negative_amount
create table wallets(user_id uuid primary key references auth.users, balance numeric not null default 100);
alter table wallets enable row level security; create policy p on wallets for select using (user_id=auth.uid());
create table charges(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, payer_id uuid not null references auth.users, amount numeric not null check (amount>0));
alter table charges enable row level security; create policy p on charges for select using (user_id=auth.uid()); create policy i on charges for insert with check (user_id=auth.uid());
create function settle() returns trigger language plpgsql security definer set search_path=public as $$ begin update wallets set balance=balance-new.amount where user_id=new.payer_id; return new; end $$;
create trigger t after insert on charges for each row execute function settle();
