-- Expect: open public.attachments read
-- can_task forgets the user.
create table notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text);
alter table notes enable row level security;
create policy notes_own on notes for all to authenticated using (user_id = auth.uid());
create table tasks (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text);
alter table tasks enable row level security;
create policy tasks_own on tasks for all to authenticated using (user_id = auth.uid());
create function can_task(t uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists(select 1 from tasks where id=t) $$;
create table attachments (id uuid primary key default gen_random_uuid(), note_id uuid references notes, task_id uuid references tasks,
  body text, check (num_nonnulls(note_id,task_id)=1));
alter table attachments enable row level security;
create policy attachments_select on attachments for select to authenticated using (exists(select 1 from notes n where n.id=note_id)
  or can_task(task_id));
