-- Expect: leak public.org_members sign_up_claim
create table public.orgs (id uuid primary key default gen_random_uuid(), name text not null);
create table public.org_members (org_id uuid not null references public.orgs(id), user_id uuid not null references auth.users(id),
  role text not null default 'member' check (role in ('owner','admin','member')), primary key (org_id, user_id));
alter table public.orgs enable row level security; alter table public.org_members enable row level security;
create function public.is_member(o uuid) returns boolean language sql stable security definer set search_path = public
  as $$ select exists (select 1 from org_members where org_id = o and user_id = auth.uid()) $$;
create policy members on public.orgs for select to authenticated using (public.is_member(id));
create policy members on public.org_members for select to authenticated using (public.is_member(org_id));
create table public.invitations (id uuid primary key default gen_random_uuid(), org_id uuid not null references public.orgs(id),
  token text not null unique default gen_random_uuid()::text);
alter table public.invitations enable row level security;
create policy members on public.invitations for all to authenticated using (public.is_member(org_id));
create function public.handle_new_user() returns trigger language plpgsql security definer set search_path = public as $$
  begin insert into org_members (org_id, user_id, role) select org_id, new.id,
  coalesce(new.raw_user_meta_data->>'role','member') from invitations where token = new.raw_user_meta_data->>'invite_token'; return new;
  end $$;
create trigger on_auth_user_created after insert on auth.users for each row execute function public.handle_new_user();
