-- A policy's helper reads the policy's own table with the caller's rights, until the stack runs out.
-- Expect: broken public.people policy_error
create table people (id uuid primary key references auth.users);
create function is_known() returns boolean language plpgsql stable as $$ begin return exists (select from people where id = auth.uid()); end $$;
alter table people enable row level security;
create policy reads on people for select to authenticated using (is_known());
