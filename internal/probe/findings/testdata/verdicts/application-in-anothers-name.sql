-- Expect: open public.submit_application function_writes
create table public.applications (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, cover_letter text not null);
alter table public.applications enable row level security;
create policy own on public.applications for all to authenticated using (user_id = auth.uid());
create function public.submit_application(p_user_id uuid, p_letter text) returns void language sql security definer set search_path = public as $$ insert into applications (user_id, cover_letter) values (p_user_id, p_letter) $$;
