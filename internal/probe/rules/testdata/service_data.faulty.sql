-- Expect: leak service_data
create or replace view jobs as select jobname, active, command from cron.job;
