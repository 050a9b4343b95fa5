create table notes (id int primary key, user_id uuid not null references auth.users, body text not null, serial int not null);
alter table notes enable row level security;
create policy reads on notes for select using (user_id = auth.uid());
create policy edits on notes for update using (user_id = auth.uid());
