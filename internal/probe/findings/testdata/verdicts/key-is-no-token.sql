-- Expect: leak public.set_user_setting function_writes
create table public.user_settings (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, key text not null, value text not null, unique (user_id, key));
alter table public.user_settings enable row level security;
create policy own on public.user_settings for all to authenticated using (user_id = auth.uid());
create function public.set_user_setting(p_user_id uuid, p_key text, p_value text) returns void language sql security definer set search_path = public as $$ update user_settings set value = p_value where user_id = p_user_id and key = p_key $$;
