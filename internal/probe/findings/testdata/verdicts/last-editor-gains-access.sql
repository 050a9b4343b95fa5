-- Expect: leak public.touch function_writes
create table docs(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null, last_editor_id uuid references auth.users);
alter table docs enable row level security; create policy p on docs using (user_id=auth.uid() or last_editor_id=auth.uid());
create function touch(p_id uuid) returns void language sql security definer set search_path=public as $$ update docs set last_editor_id=auth.uid() where id=p_id $$;
