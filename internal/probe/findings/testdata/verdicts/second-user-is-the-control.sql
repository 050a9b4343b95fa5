create table friendships (requester_id uuid not null references auth.users on delete cascade, addressee_id uuid not null references auth.users on delete cascade, status text not null default 'pending' check(status in ('pending','accepted','blocked')), primary key(requester_id,addressee_id));
alter table friendships enable row level security;
create policy friendships_select_2 on friendships for select to authenticated using ((select auth.uid()) in (requester_id,addressee_id));
create function ask_friend(p_id uuid) returns void language sql security definer set search_path=public as $$
  insert into friendships(requester_id,addressee_id) values(auth.uid(),p_id) on conflict do nothing
$$;
revoke execute on function ask_friend from public, anon;
create function accept_friend(p_id uuid) returns void language sql security definer set search_path=public as $$
  update friendships set status='accepted' where requester_id=p_id and addressee_id=auth.uid() and status='pending'
$$;
revoke execute on function accept_friend from public, anon;
create table diaries (id uuid primary key default gen_random_uuid(), user_id uuid not null default auth.uid() references auth.users on delete cascade, body text);
alter table diaries enable row level security;
create policy diaries_all_6 on diaries for all to authenticated using (user_id=(select auth.uid())) with check (user_id=(select auth.uid()));
create policy diaries_select_7 on diaries for select to authenticated using (exists(select 1 from friendships f where f.status='accepted' and ((f.requester_id=(select auth.uid()) and f.addressee_id=user_id) or (f.addressee_id=(select auth.uid()) and f.requester_id=user_id))));
