create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
alter table notes enable row level security;
create policy reads on notes for select to authenticated using (user_id = auth.uid());
create extension pg_cron;
create view jobs as select jobname, active from cron.job;
revoke all on jobs from anon, authenticated;
grant select on jobs to authenticated;
