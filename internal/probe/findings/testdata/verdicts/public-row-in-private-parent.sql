-- Expect: leak public.tasks foreign_parent
-- Expect: open public.tasks insert
create table projects(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, name text not null);
alter table projects enable row level security; create policy own on projects for all to authenticated using (user_id = auth.uid());
create table tasks(id uuid primary key default gen_random_uuid(), project_id uuid not null references projects, body text not null, is_public boolean not null default false);
alter table tasks enable row level security;
create policy r on tasks for select using (project_id in (select id from projects where user_id = auth.uid()));
create policy i on tasks for insert with check (project_id in (select id from projects where user_id = auth.uid()) or is_public);
