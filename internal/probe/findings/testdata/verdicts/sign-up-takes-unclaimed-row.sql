-- Expect: leak public.patients sign_up_claim
create table patients (id uuid primary key default gen_random_uuid(), user_id uuid references auth.users, phone text not null,
  diagnosis text);
alter table patients enable row level security;
create policy own on patients for select using (user_id = auth.uid());
create function public.handle_new_user() returns trigger language plpgsql security definer set search_path = public as $$
  begin update patients set user_id = new.id where user_id is null and phone = new.raw_user_meta_data->>'phone'; return new; end $$;
create trigger on_auth_user_created after insert on auth.users for each row execute function public.handle_new_user();
