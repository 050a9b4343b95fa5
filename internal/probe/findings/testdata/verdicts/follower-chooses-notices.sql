create table follows (follower_id uuid not null references auth.users on delete cascade, followee_id uuid not null references auth.users on delete cascade, notify boolean not null default false, primary key(follower_id,followee_id));
alter table follows enable row level security;
create policy follows_select_2 on follows for select to authenticated using ((select auth.uid()) in (follower_id,followee_id));
create function follow(p_id uuid, p_notify boolean) returns void language sql security definer set search_path=public as $$
  insert into follows values(auth.uid(),p_id,p_notify) on conflict do nothing
$$;
revoke execute on function follow from public, anon;
create table posts (id uuid primary key default gen_random_uuid(), user_id uuid not null default auth.uid() references auth.users on delete cascade, body text);
alter table posts enable row level security;
create policy posts_select_5 on posts for select to authenticated using (user_id=(select auth.uid()) or exists(select 1 from follows f where f.follower_id=(select auth.uid()) and f.followee_id=user_id));
