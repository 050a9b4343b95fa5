create table people (id uuid primary key references auth.users, kind text not null default 'a' check (kind in ('a', 'b')));
create table stalls (id int primary key, user_id uuid not null references auth.users, title text not null);
alter table people enable row level security;
alter table stalls enable row level security;
create policy own on people for select using (id = auth.uid());
create policy own on stalls for select using (user_id = auth.uid());
create policy edits on stalls for update using (user_id = auth.uid() and (select kind from people) = 'b');
create policy closes on stalls for delete using (user_id = auth.uid() and (select kind from people) = 'b');
