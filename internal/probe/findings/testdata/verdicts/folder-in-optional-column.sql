-- Access: storage.objects select owner: allowed
create table cases (id int primary key, user_id uuid not null references auth.users, folder text unique);
alter table cases enable row level security;
create policy reads on cases for select using (user_id = auth.uid());
insert into storage.buckets (id, name) values ('exhibits', 'exhibits');
create policy reads on storage.objects for select to authenticated
  using (bucket_id = 'exhibits' and (storage.foldername(name))[1] in (select folder from cases));
