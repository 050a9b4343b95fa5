-- Expect: leak public.notes sign_up_claim
create table public.profiles (id uuid primary key references auth.users(id) on delete cascade, role text not null default 'user');
alter table public.profiles enable row level security;
create policy own on public.profiles for select to authenticated using (id = auth.uid());
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create policy adm on notes for select using (exists (select 1 from profiles where id = auth.uid() and role = 'admin'));
create function public.handle_new_user() returns trigger language plpgsql security definer set search_path = public as $$ begin insert into profiles values (new.id, case when new.email ilike '%acme.com' then 'admin' else 'user' end); return new; end $$;
create trigger on_auth_user_created after insert on auth.users for each row execute function public.handle_new_user();
