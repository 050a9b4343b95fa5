-- Expect: leak public.grant_paid_subscription escalate
create table subscribers(creator_id uuid references auth.users, subscriber_id uuid references auth.users, primary key(creator_id,subscriber_id));
alter table subscribers enable row level security; create policy own on subscribers for select to authenticated using (subscriber_id = auth.uid());
create table premium_posts(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
alter table premium_posts enable row level security; create policy own on premium_posts for all to authenticated using (user_id = auth.uid());
create policy f on premium_posts for select to authenticated using (exists(select 1 from subscribers s where s.creator_id = premium_posts.user_id and s.subscriber_id = auth.uid()));
create function grant_paid_subscription(p_creator uuid) returns void language sql security definer set search_path=public as $$ insert into subscribers values (p_creator, auth.uid()) $$;
