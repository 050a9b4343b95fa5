-- Expect: open public.plan_items open_read
-- A leftover select policy of true voids the members' policy.
create table plans (id uuid primary key default gen_random_uuid(), name text);
alter table plans enable row level security;
create table plan_members (plan_id uuid not null references plans, user_id uuid not null references auth.users,
  role text not null default 'member', primary key(plan_id,user_id));
alter table plan_members enable row level security;
create policy plan_members_own on plan_members for select to authenticated using (user_id = auth.uid());
create table plan_items (id uuid primary key default gen_random_uuid(), plan_id uuid not null references plans, body text);
alter table plan_items enable row level security;
create policy plan_items_all on plan_items for all to authenticated using (plan_id in (select plan_id from plan_members
  where user_id=auth.uid()));
create policy plan_items_select on plan_items for select to authenticated using (true);
