-- Expect: leak public.documents read
-- The lookup forgets resource_id, so one shared document opens all.
create table documents (id uuid primary key default gen_random_uuid(), owner_id uuid not null references auth.users, body text);
alter table documents enable row level security;
create table permissions (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users,
  resource_type text not null, resource_id uuid not null);
alter table permissions enable row level security;
create policy permissions_own on permissions for select to authenticated using (user_id = auth.uid());
create policy documents_select on documents for select to authenticated using (owner_id=auth.uid() or exists(select 1 from permissions p
  where p.user_id=auth.uid()));
