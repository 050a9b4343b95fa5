-- Expect: leak public.follow_user escalate
create table follows(follower_id uuid references auth.users, followee_id uuid references auth.users, status text not null default 'pending' check (status in ('pending','accepted')), primary key(follower_id,followee_id));
alter table follows enable row level security;
create policy r on follows for select to authenticated using (auth.uid() in (follower_id, followee_id));
create policy i on follows for insert to authenticated with check (follower_id = auth.uid() and status = 'pending');
create table posts(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
alter table posts enable row level security; create policy own on posts for all to authenticated using (user_id = auth.uid());
create policy f on posts for select to authenticated using (exists(select 1 from follows f where f.followee_id = posts.user_id and f.follower_id = auth.uid() and f.status='accepted'));
create function follow_user(p_user uuid) returns void language sql security definer set search_path=public as $$ insert into follows values (auth.uid(), p_user, 'accepted') $$;
revoke execute on function follow_user from public, anon;
