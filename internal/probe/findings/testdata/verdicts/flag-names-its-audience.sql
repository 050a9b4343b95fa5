-- Expect: open public.lab_results read
create table lab_results (id uuid primary key default gen_random_uuid(), patient_id uuid not null references auth.users, doctor_id uuid not null references auth.users, result text not null, visible_to_patient boolean not null default false);
alter table lab_results enable row level security;
create policy a on lab_results for select to authenticated using (doctor_id = auth.uid());
create policy b on lab_results for select to authenticated using (visible_to_patient);
