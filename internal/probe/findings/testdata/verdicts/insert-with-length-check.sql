-- Expect: leak public.reviews insert
create table reviews (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null, rating int not null);
alter table reviews enable row level security;
create policy r on reviews for select to authenticated using (user_id = auth.uid());
create policy i on reviews for insert to authenticated with check (rating between 1 and 5 and length(body) >= 20);
