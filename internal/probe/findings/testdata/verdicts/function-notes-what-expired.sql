-- Expect: open public.note_lapses function_writes
create table passes (id int primary key, user_id uuid not null references auth.users, expires_at timestamptz not null);
create table lapses (pass_id int not null references passes, noted_at timestamptz not null default now());
alter table passes enable row level security;
alter table lapses enable row level security;
create policy reads on passes for select using (user_id = auth.uid());
create function note_lapses() returns void language sql security definer set search_path = public as
  $$ insert into lapses (pass_id) select id from passes where expires_at < now() - interval '1 month' $$;
