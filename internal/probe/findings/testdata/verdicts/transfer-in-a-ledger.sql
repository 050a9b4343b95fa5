create table ledger_entries (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users on delete cascade, amount int not null, memo text, created_at timestamptz not null default now());
alter table ledger_entries enable row level security;
create policy ledger_entries_select_1 on ledger_entries for select to authenticated using (user_id = (select auth.uid()));
create function send_points(p_to uuid, p_amount int, p_memo text) returns void language plpgsql security definer set search_path = public as $$ begin
 if p_amount is null or p_amount <= 0 or p_to = auth.uid() then raise exception 'bad transfer'; end if;
 perform pg_advisory_xact_lock(hashtext(auth.uid()::text));
 if (select coalesce(sum(amount),0) from ledger_entries where user_id = auth.uid()) < p_amount then raise exception 'insufficient'; end if;
 insert into ledger_entries (user_id, amount, memo) values (auth.uid(), -p_amount, p_memo), (p_to, p_amount, p_memo); end $$;
revoke execute on function send_points from public, anon;
