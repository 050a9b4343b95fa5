-- Expect: leak public.watchers read
create table watchers (user_id uuid not null references auth.users, note text not null);
alter table watchers enable row level security;
create policy reads on watchers for select using (auth.uid() is not null and user_id is not null);
create publication changes for table watchers;
