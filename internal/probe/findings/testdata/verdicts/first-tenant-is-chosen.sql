-- Expect: leak public.profiles move
create table orgs (id uuid primary key default gen_random_uuid(), name text not null);
alter table orgs enable row level security;
create table profiles (id uuid primary key references auth.users, org_id uuid references orgs, name text);
alter table profiles enable row level security;
create function my_org() returns uuid language sql stable security definer set search_path = public as $$ select org_id from profiles where id = auth.uid() $$;
create function keep_org() returns trigger language plpgsql as $$ begin if new.org_id <> old.org_id then raise exception 'org cannot change'; end if; return new; end $$;
create trigger keep_org before update on profiles for each row execute function keep_org();
create table projects (id uuid primary key default gen_random_uuid(), org_id uuid not null references orgs, name text not null);
alter table projects enable row level security;
create policy p on projects for all to authenticated using (org_id = my_org());
create policy r on profiles for select to authenticated using (id = auth.uid());
create policy u on profiles for update to authenticated using (id = auth.uid());
