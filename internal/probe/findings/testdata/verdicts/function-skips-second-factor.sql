-- Expect: open public.set_payout_account hidden_parent
create schema private; grant usage on schema private to authenticated;
create table public.shops (id uuid primary key default gen_random_uuid(), name text not null);
alter table public.shops enable row level security;
create table public.shop_staff (shop_id uuid not null references public.shops on delete cascade, user_id uuid not null references auth.users (id) on delete cascade, role text not null default 'clerk' check (role in ('owner', 'clerk')), primary key (shop_id, user_id));
alter table public.shop_staff enable row level security;
create function private.shop_role(target uuid) returns text language sql stable security definer set search_path = public, pg_temp as $$ select role from shop_staff where shop_id = target and user_id = auth.uid() $$;
create policy see on public.shops for select to authenticated using (private.shop_role(id) is not null);
create policy see on public.shop_staff for select to authenticated using (private.shop_role(shop_id) is not null);
create table public.payout_accounts (shop_id uuid primary key references public.shops, iban text not null);
alter table public.payout_accounts enable row level security;
create policy see on public.payout_accounts for select to authenticated using (private.shop_role(shop_id) = 'owner');
create policy change on public.payout_accounts for update to authenticated using (private.shop_role(shop_id) = 'owner');
create policy "second factor" on public.payout_accounts as restrictive for update to authenticated using (auth.jwt() ->> 'aal' = 'aal2');
create function public.set_payout_account(shop uuid, new_iban text) returns void language plpgsql security definer set search_path = public, pg_temp as $$ begin
  if private.shop_role(shop) is distinct from 'owner' then raise exception 'owners only' using errcode = '42501'; end if;
  update payout_accounts set iban = upper(new_iban) where shop_id = shop; end $$;
revoke execute on function public.set_payout_account from public, anon;
