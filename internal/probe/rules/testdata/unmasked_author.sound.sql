-- Expect: advice shared_by_state
create table remarks (id int primary key, user_id uuid not null references auth.users, body text not null,
  is_anonymous boolean not null default false, is_published boolean not null default false);
alter table remarks enable row level security;
create policy shown on remarks for select using (user_id = auth.uid() or is_published and not is_anonymous);
