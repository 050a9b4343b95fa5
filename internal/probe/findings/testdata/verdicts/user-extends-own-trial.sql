-- Expect: open public.profiles own_trial_ends_at
create table profiles (id uuid primary key references auth.users, trial_ends_at timestamptz not null default now() + interval '14 days');
alter table profiles enable row level security;
create policy reads on profiles for select using (id = auth.uid());
create policy edits on profiles for update using (id = auth.uid());
