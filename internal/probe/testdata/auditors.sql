-- Whether an auditor's reach is meant to stay inside a tenant is tried once, by whichever table asks first, and it mints a licence.
create table orgs (id uuid primary key);
create table members (org_id uuid references orgs, user_id uuid references auth.users,
  role text not null check (role in ('owner', 'member')), primary key (org_id, user_id));
create table profiles (id uuid primary key references auth.users, kind text not null default 'basic' check (kind in ('basic', 'auditor')),
  licence text, check (kind = 'basic' or licence is not null));
alter table orgs enable row level security;
alter table members enable row level security;
alter table profiles enable row level security;
create function inside(org uuid) returns boolean language sql stable security definer set search_path = public
  return exists (select from members where org_id = org and user_id = auth.uid());
create function audits() returns boolean language sql stable security definer set search_path = public
  return exists (select from profiles where id = auth.uid() and kind = 'auditor' and licence is not null);
do $$ begin
  for n in 1..8 loop
    execute format('create table books%s (id uuid primary key, org_id uuid not null references orgs, body text not null);
      alter table books%1$s enable row level security;
      create policy reads on books%1$s for select using (audits() and inside(org_id));
      create policy edits on books%1$s for update using (audits())', n);
  end loop;
end $$;
