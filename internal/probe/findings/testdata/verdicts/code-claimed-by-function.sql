create table public.beta_codes (code text primary key, issued_by uuid not null references auth.users (id) on delete cascade, claimed_by uuid unique references auth.users (id));
alter table public.beta_codes enable row level security;
create policy see on public.beta_codes for select using (claimed_by = auth.uid());
create function public.claim_code(p_code text) returns boolean language sql security definer set search_path = public, pg_temp as $$
  with c as (update beta_codes set claimed_by = auth.uid() where code = p_code and claimed_by is null and issued_by <> auth.uid() returning 1) select exists (select 1 from c) $$;
