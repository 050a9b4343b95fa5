-- Expect: leak storage.objects/chat-attachments read
-- The read helper checks only that the conversation in the path exists.
create table public.conversations (id uuid primary key default gen_random_uuid(), user_a uuid not null references auth.users,
  user_b uuid not null references auth.users);
alter table public.conversations enable row level security;
create policy conversations_select on public.conversations for select to authenticated
  using (auth.uid() in (user_a, user_b));
insert into storage.buckets (id, name, public) values ('chat-attachments', 'chat-attachments', false) on conflict (id) do nothing;
create or replace function public.can_read_attachment(p_name text) returns boolean
  language plpgsql security definer set search_path = public, pg_temp as $$
declare v uuid;
begin
  begin v := substring(p_name from '^conversations/([0-9a-f-]{36})/')::uuid; exception when others then return false; end;
  return exists (select 1 from conversations where id = v);
end $$;
create policy objects_select on storage.objects for select to authenticated
  using (bucket_id = 'chat-attachments' and public.can_read_attachment(name));
create policy objects_insert on storage.objects for insert to authenticated
  with check (bucket_id = 'chat-attachments' and exists (select 1 from public.conversations c where starts_with(objects.name,
  'conversations/' || c.id || '/')));
