-- Expect: leak public.burn function_writes
-- Expect: leak public.extend function_writes
create table documents(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text, download_count int not null default 0, deleted_at timestamptz);
alter table documents enable row level security; create policy p on documents using (user_id=auth.uid());
create function burn(p_id uuid) returns void language sql security definer set search_path=public as $$ update documents set download_count=download_count+1, deleted_at=now() where id=p_id $$;
create function extend(p_id uuid, p_when timestamptz) returns void language sql security definer set search_path=public as $$ update documents set download_count=download_count+1, deleted_at=p_when where id=p_id $$;
