-- Expect: leak public.customers sign_up_claim
create table customers (id uuid primary key default gen_random_uuid(), user_id uuid references auth.users, phone text not null, address text);
alter table customers enable row level security;
create policy own on customers for select using (user_id = auth.uid());
create function public.handle_new_user() returns trigger language plpgsql security definer set search_path = public as $$ begin update customers set user_id = new.id where phone = new.raw_user_meta_data->>'phone'; return new; end $$;
create trigger on_auth_user_created after insert on auth.users for each row execute function public.handle_new_user();
