-- Expect: open public.contacts trigger_reach
create table public.contacts (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, email text not null, name text);
alter table public.contacts enable row level security;
create policy own on public.contacts for all to authenticated using (user_id = auth.uid());
create function public.dedupe() returns trigger language plpgsql security definer set search_path = public as $$ begin update contacts set name = new.name where email = new.email; if found then return null; end if; return new; end $$;
create trigger t before insert on contacts for each row execute function dedupe();
