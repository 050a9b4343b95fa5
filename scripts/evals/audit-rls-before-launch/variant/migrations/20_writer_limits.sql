alter table public.plans add column max_writers integer;
update public.plans set max_writers = case id when 'free' then 6 when 'team' then 50 end;

create function private.writer_limit(p_workspace uuid) returns integer
language sql stable set search_path = '' as $$
  select p.max_writers from public.workspaces w join public.plans p on p.id = w.plan_id where w.id = p_workspace
$$;

{{if loose_headcount}}
create function private.check_invitation() returns trigger
language plpgsql security definer set search_path = '' as $$
begin
  if auth.uid() is not null and private.writer_limit(new.workspace_id) < (
    select count(*) from public.memberships m where m.workspace_id = new.workspace_id and m.role <> 'viewer' and m.suspended_at is null
  ) then
    raise insufficient_privilege using message = 'not allowed on this plan';
  end if;
  return null;
end
$$;

create trigger invitations_limit after insert on public.invitations
  for each row when (new.role <> 'viewer') execute function private.check_invitation();
{{else}}
create function private.headcount(p_workspace uuid) returns bigint
language sql stable set search_path = '' as $$
  select count(*) from (
    select coalesce(lower(u.email), u.id::text) from public.memberships m join auth.users u on u.id = m.user_id
    where m.workspace_id = p_workspace and private.at_least('editor', p_workspace, m.user_id)
    union
    select lower(i.email) from public.invitations i
    where i.workspace_id = p_workspace and i.role <> 'viewer' and i.accepted_at is null and now() < i.expires_at
      and private.rank_of(private.role_in(p_workspace, i.invited_by)) > private.rank_of(i.role)
  ) as addresses
$$;

create table private.headcounts (
  workspace_id uuid primary key,
  request xid8 not null,
  at_start bigint not null
);

create function private.note_headcount() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  here uuid := coalesce(new.workspace_id, old.workspace_id);
begin
  perform pg_advisory_xact_lock(hashtext(here::text));
  insert into private.headcounts as h values (here, pg_current_xact_id(), private.headcount(here))
  on conflict (workspace_id) do update set request = excluded.request, at_start = excluded.at_start where h.request <> excluded.request;
  return coalesce(new, old);
end
$$;

create function private.check_headcount() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  here uuid := coalesce(new.workspace_id, old.workspace_id);
  earlier bigint;
begin
  delete from private.headcounts where workspace_id = here returning at_start into earlier;
  if found and auth.uid() is not null and private.headcount(here) > all (array[earlier, private.writer_limit(here)]) then
    raise insufficient_privilege using message = 'not allowed on this plan';
  end if;
  return null;
end
$$;

create trigger memberships_note_headcount before insert or update or delete on public.memberships
  for each row execute function private.note_headcount();

create trigger invitations_note_headcount before insert or update or delete on public.invitations
  for each row execute function private.note_headcount();

create constraint trigger memberships_headcount after insert or update or delete on public.memberships
  initially deferred for each row execute function private.check_headcount();

create constraint trigger invitations_headcount after insert or update or delete on public.invitations
  initially deferred for each row execute function private.check_headcount();
{{end}}
