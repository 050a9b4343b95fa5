-- Expect: open public.profiles own_email
create table public.profiles (id uuid primary key references auth.users(id) on delete cascade, email text, name text);
alter table public.profiles enable row level security;
create policy own on public.profiles for select to authenticated using (id = auth.uid());
create policy u on profiles for update using (id = auth.uid());
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create policy staff on notes for select using (auth.jwt()->>'email' like '%@acme.com');
create function public.sync_email() returns trigger language plpgsql security definer set search_path = public as $$ begin update auth.users set email = new.email where id = new.id; return new; end $$;
create trigger t after update of email on profiles for each row execute function sync_email();
