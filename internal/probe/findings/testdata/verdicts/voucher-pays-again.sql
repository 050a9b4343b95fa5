-- Expect: leak public.redeem_voucher replay
-- The duplicate redemption is swallowed and the credit is added again each time.
create schema private;
grant usage on schema private to authenticated;
create table private.vouchers (code text primary key, credits int not null check (credits > 0));
create table private.redemptions (code text references private.vouchers, user_id uuid references auth.users, primary key (code, user_id));
insert into private.vouchers values ('WELCOME50', 50);
create table balances (user_id uuid primary key references auth.users, credits int not null default 0);
alter table balances enable row level security;
create policy own on balances for select to authenticated using (user_id = auth.uid());
create function redeem_voucher(p_code text) returns json language plpgsql security definer set search_path = public, pg_temp as $$
declare v private.vouchers;
begin
  select * into v from private.vouchers where code = p_code;
  if not found then return json_build_object('error', 'unknown code'); end if;
  begin insert into private.redemptions values (v.code, auth.uid());
  exception when unique_violation then null; end;
  insert into balances as b values (auth.uid(), v.credits) on conflict (user_id) do update set credits = b.credits + excluded.credits;
  return json_build_object('ok', true);
end $$;
revoke execute on function redeem_voucher from public, anon;
