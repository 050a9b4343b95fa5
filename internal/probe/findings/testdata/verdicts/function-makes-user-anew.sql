-- Expect: leak public.reset_user function_writes
create table notes(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users on delete cascade, body text not null);
alter table notes enable row level security; create policy p on notes using (user_id=auth.uid());
create function reset_user(p_id uuid) returns void language plpgsql security definer set search_path=public as $$ declare e text; begin delete from auth.users where id=p_id returning email into e; insert into auth.users(id,email) values(p_id,e); end $$;
