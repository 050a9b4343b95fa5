-- Expect: open public.export_report common_role
create table subscriptions (user_id uuid primary key references auth.users, status text not null default 'none' check (status in ('none','active')));
create table reports (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
alter table public.subscriptions enable row level security;
alter table public.reports enable row level security;

create policy r on subscriptions for select using (user_id=auth.uid());
create policy r on reports for all using (user_id=auth.uid());
create function export_report(p_id uuid) returns text language plpgsql security definer set search_path = public as $$ begin
 if not exists (select 1 from subscriptions where user_id=auth.uid() and status='active') then raise exception 'upgrade'; end if;
 return (select body from reports where id=p_id); end $$;
