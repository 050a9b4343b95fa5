create table purses (user_id uuid primary key references auth.users, credits int not null default 0);
create table tickets (id int primary key, user_id uuid not null references auth.users, worth int not null, returned boolean not null default false);
alter table purses enable row level security;
alter table tickets enable row level security;
create policy own on purses for select using (user_id = auth.uid());
create policy own on tickets for select using (user_id = auth.uid());
create function give_back(ticket int) returns void language sql security definer as $$
  with back as (update tickets set returned = true where id = ticket and user_id = auth.uid() and not returned returning worth)
  update purses set credits = credits + worth from back where user_id = auth.uid() $$;
