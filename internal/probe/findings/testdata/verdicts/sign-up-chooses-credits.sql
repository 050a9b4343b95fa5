-- Expect: leak public.profiles sign_up_claim
create table public.profiles (id uuid primary key references auth.users(id) on delete cascade, credits int not null default 10);
alter table public.profiles enable row level security;
create policy own on public.profiles for select to authenticated using (id = auth.uid());
create function public.handle_new_user() returns trigger language plpgsql security definer set search_path = public as $$ begin insert into profiles values (new.id, coalesce((new.raw_user_meta_data->>'credits')::int, 10)); return new; end $$;
create trigger on_auth_user_created after insert on auth.users for each row execute function public.handle_new_user();
