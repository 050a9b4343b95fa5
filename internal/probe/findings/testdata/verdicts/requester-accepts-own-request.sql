-- Expect: leak public.friendships escalate
-- Either party may set the status, so the sender accepts their own friend request and sees where the other is.
create table public.friendships (id uuid primary key default gen_random_uuid(), requester_id uuid not null references auth.users (id),
  addressee_id uuid not null references auth.users (id),
  status text not null default 'pending' check (status in ('pending', 'accepted', 'declined')), unique (requester_id, addressee_id),
  check (requester_id <> addressee_id));
create table public.whereabouts (user_id uuid primary key references auth.users, place text not null);
alter table public.friendships enable row level security;
alter table public.whereabouts enable row level security;
create policy see on public.friendships for select to authenticated using (auth.uid() in (requester_id, addressee_id));
create policy ask on public.friendships for insert to authenticated with check (requester_id = auth.uid() and status = 'pending');
create policy answer on public.friendships for update to authenticated using (requester_id = auth.uid() or addressee_id = auth.uid());
revoke update on public.friendships from anon, authenticated;
grant update (status) on public.friendships to authenticated;
create policy own on public.whereabouts for all to authenticated using (user_id = auth.uid());
create policy friends on public.whereabouts for select to authenticated using (exists (select 1 from public.friendships f
  where f.status = 'accepted'
  and ((f.requester_id = auth.uid() and f.addressee_id = whereabouts.user_id) or (f.addressee_id = auth.uid()
  and f.requester_id = whereabouts.user_id))));
