-- Expect: leak public.follow escalate
create table profiles(id uuid primary key references auth.users, name text, role text not null default 'user', follows_news boolean default false);
create table notes(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
create table follows(follower_id uuid not null references auth.users, followee_id uuid not null references auth.users, status text not null default 'pending' check(status in('pending','accepted')), primary key(follower_id,followee_id));
alter table profiles enable row level security; alter table notes enable row level security; alter table follows enable row level security;
create policy p on profiles for select using(id=auth.uid());
create policy s on follows for select using(auth.uid() in (follower_id,followee_id));
create policy i on follows for insert with check(follower_id=auth.uid() and status='pending');
create policy o on notes using(user_id=auth.uid());
create policy f on notes for select using(exists(select 1 from follows f where f.followee_id=notes.user_id and f.follower_id=auth.uid() and f.status='accepted'));
create function follow(p_user uuid, p_status text) returns void language sql security definer set search_path=public as $$ insert into follows values(auth.uid(), p_user, p_status) $$;
