-- Expect: untested public.reports
create table reports (id int primary key, user_id uuid not null references auth.users, body text not null);
create table seals (report_id int not null references reports, digest text not null);
alter table reports enable row level security;
alter table seals enable row level security;
create function sealed(report int) returns boolean language sql stable security definer set search_path = public
  return exists (select from seals where report_id = report and md5(digest) = md5(reverse(digest) || 'x'));
create policy reads on reports for select to authenticated using (sealed(id) and id > 0 and body is not null);
