-- Expect: open storage.objects/docs read
-- The expenses branch forgets the user, so anybody reads receipts.
create table expenses (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, receipt_path text);
alter table expenses enable row level security;
create table contracts (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, file_path text);
alter table contracts enable row level security;
create policy expenses_own on expenses for select to authenticated using (user_id = auth.uid());
create policy contracts_own on contracts for select to authenticated using (user_id = auth.uid());
insert into storage.buckets (id, name, public) values ('docs', 'docs', false);
create function can_read(p text) returns boolean language sql stable security definer set search_path = public
  as $$ select exists(select 1 from expenses where receipt_path=p) or exists(select 1 from contracts where file_path=p
  and user_id=auth.uid()) $$;
create policy objects_select on storage.objects for select to authenticated using (bucket_id='docs' and can_read(name));
