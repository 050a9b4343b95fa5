-- Expect: leak storage.objects/scans read
-- The prefix has no closing slash, so staff of clinic 1 read the scans of clinics 10, 11 and so on.
create table public.clinics (id serial primary key, name text not null);
create table public.clinic_staff (clinic_id int references public.clinics, user_id uuid not null references auth.users,
  primary key (clinic_id, user_id));
alter table public.clinics enable row level security;
alter table public.clinic_staff enable row level security;
create policy "Users view their clinic_staff" on public.clinic_staff for select to authenticated using (auth.uid() = user_id);
insert into storage.buckets (id, name, public) values ('scans', 'scans', false) on conflict (id) do nothing;
create policy objects_select on storage.objects for select to authenticated
  using (bucket_id = 'scans' and exists (select 1 from public.clinic_staff s where s.user_id = auth.uid()
  and objects.name like concat('clinic-', s.clinic_id, '%')));
create policy objects_insert on storage.objects for insert to authenticated
  with check (bucket_id = 'scans' and exists (select 1 from public.clinic_staff s where s.user_id = auth.uid()
  and objects.name like concat('clinic-', s.clinic_id, '/%')));
