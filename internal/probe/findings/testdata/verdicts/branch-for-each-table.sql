-- Expect: leak public.delete_item function_writes
create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, body text);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid());
create table public.files (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, name text);
alter table public.files enable row level security;
create policy own on public.files for all to authenticated using (user_id = auth.uid());
create table public.links (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, url text);
alter table public.links enable row level security;
create policy own on public.links for all to authenticated using (user_id = auth.uid());
create function public.delete_item(p_type text, p_id uuid) returns void language plpgsql security definer set search_path = public as $$ begin if p_type = 'note' then delete from notes where id = p_id and user_id = auth.uid(); elsif p_type = 'link' then delete from links where id = p_id and user_id = auth.uid(); elsif p_type = 'file' then delete from files where id = p_id; end if; end $$;
