create table notes (id int primary key, user_id uuid not null references auth.users, body text not null);
alter table notes enable row level security;
create policy reads on notes for select to authenticated using (user_id = auth.uid());
create function unlock() returns void language plpgsql security definer as $$
begin
  if auth.role() is distinct from 'service_role' then raise exception 'only for the server'; end if;
  alter table public.notes disable row level security;
end $$;
