create table public.notes (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users default auth.uid(), body text not null);
alter table public.notes enable row level security;
create policy own on public.notes for all to authenticated using (user_id = auth.uid()) with check (user_id = auth.uid());
create function public.is_operator() returns boolean language plpgsql stable as $$
begin
  if session_user <> 'authenticator' then return true; end if; -- the SQL editor or a trigger
  return coalesce(auth.jwt() -> 'app_metadata' ->> 'operator', '') = 'true';
end $$;
create function public.notes_of(who uuid) returns setof public.notes language plpgsql security definer set search_path = '' as $$
begin
  if not public.is_operator() then raise exception 'forbidden'; end if;
  return query select * from public.notes where user_id = who;
end $$;
