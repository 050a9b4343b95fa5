-- Expect: open public.workouts former_member
create table coach_clients (id uuid primary key default gen_random_uuid(), coach_id uuid not null references auth.users, client_id uuid not null references auth.users, status text not null default 'active' check (status in ('active','revoked')));
alter table coach_clients enable row level security;
create table workouts (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, notes text not null);
alter table workouts enable row level security;
create table measurements (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, weight numeric not null);
alter table measurements enable row level security;
create policy c on coach_clients for select to authenticated using (auth.uid() in (coach_id, client_id));
create policy m on measurements for select to authenticated using (user_id = auth.uid() or exists (select 1 from coach_clients c where c.coach_id = auth.uid() and c.client_id = user_id and c.status = 'active'));
create policy w on workouts for select to authenticated using (user_id = auth.uid() or exists (select 1 from coach_clients c where c.coach_id = auth.uid() and c.client_id = user_id));
