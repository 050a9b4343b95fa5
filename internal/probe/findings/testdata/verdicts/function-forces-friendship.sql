-- Expect: leak public.add_friend escalate
create table public.posts (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text);
alter table public.posts enable row level security;
create policy own on public.posts for all to authenticated using (user_id = auth.uid());
create table friendships (user_id uuid references auth.users, friend_id uuid references auth.users, primary key (user_id, friend_id));
alter table friendships enable row level security;
create policy r on friendships for select using (auth.uid() in (user_id, friend_id));
create policy f on posts for select using (exists (select 1 from friendships f where f.user_id = posts.user_id and f.friend_id = auth.uid()));
create function public.add_friend(p_friend uuid) returns void language sql security definer set search_path = public as $$ insert into friendships values (auth.uid(), p_friend), (p_friend, auth.uid()) on conflict do nothing $$;
