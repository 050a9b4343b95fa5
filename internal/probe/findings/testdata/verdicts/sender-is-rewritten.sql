-- Expect: open public.messages impersonate
create table conversations (id uuid primary key default gen_random_uuid(), title text);
alter table conversations enable row level security;
create table participants (conversation_id uuid not null references conversations, user_id uuid not null references auth.users,
  primary key (conversation_id,user_id));
alter table participants enable row level security;
create function in_conv(c uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from participants where conversation_id = c and user_id = auth.uid()) $$;
create policy p on participants for select to authenticated using (in_conv(conversation_id));
create table messages (id uuid primary key default gen_random_uuid(), conversation_id uuid not null references conversations,
  sender_id uuid not null references auth.users, body text not null);
alter table messages enable row level security;
create policy r on messages for select to authenticated using (in_conv(conversation_id));
create policy i on messages for insert to authenticated with check (in_conv(conversation_id) and sender_id = auth.uid());
create policy u on messages for update to authenticated using (sender_id = auth.uid()) with check (in_conv(conversation_id));
