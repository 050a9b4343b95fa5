-- Expect: open public.workouts open_read
create table workouts (id uuid primary key default gen_random_uuid(), clerk_id text not null, notes text not null);
alter table workouts enable row level security;
create policy r on workouts for select using (true);
create table meals (id uuid primary key default gen_random_uuid(), clerk_id text not null, notes text not null);
alter table meals enable row level security;
create policy m on meals for all using (clerk_id = auth.jwt()->>'sub');
