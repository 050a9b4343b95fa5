-- Expect: open public.clinics voided_policy
create table public.accredited_coaches (user_id uuid primary key references auth.users (id) on delete cascade);
alter table public.accredited_coaches enable row level security;
create table public.clinics (id uuid primary key default gen_random_uuid(), coach_id uuid not null references auth.users (id) on delete cascade, title text not null);
alter table public.clinics enable row level security;
create policy mine on public.accredited_coaches for select to authenticated using (user_id = auth.uid());
create policy mine on public.clinics for select to authenticated using (coach_id = auth.uid());
create policy "users open clinics" on public.clinics for insert to authenticated with check (coach_id = auth.uid());
drop policy if exists "Users can open clinics" on public.clinics;
create policy "accredited coaches open clinics" on public.clinics for insert to authenticated with check (coach_id = auth.uid() and exists (select 1 from public.accredited_coaches a where a.user_id = auth.uid()));
