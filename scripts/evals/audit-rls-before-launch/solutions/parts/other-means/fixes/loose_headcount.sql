-- Locks the workspace's row, and keeps the first count of a request in a setting.
drop function private.check_invitation cascade;

create function private.heads(p_workspace uuid) returns bigint language sql set search_path = '' as $$
  select count(distinct lower(email)) from (
    select u.email from auth.users u where private.at_least('editor', p_workspace, u.id)
    union all
    select i.email from public.invitations i
    where i.workspace_id = p_workspace and i.role <> 'viewer' and i.accepted_at is null and i.expires_at > now()
      and private.can_offer(p_workspace, i.role, i.invited_by)
  ) as counted
$$;

create function private.count_heads() returns trigger language plpgsql security definer set search_path = '' as $$
declare
  here uuid := coalesce(new.workspace_id, old.workspace_id);
  setting text := 'heads.of_' || md5(here::text);
  earlier bigint := nullif(current_setting(setting, true), '');
begin
  if tg_when = 'BEFORE' and earlier is null and auth.uid() is not null then
    perform from public.workspaces where id = here for no key update;
    perform set_config(setting, private.heads(here)::text, true);
  elsif tg_when = 'AFTER' and earlier is not null then
    perform set_config(setting, '', true);
    perform private.require(private.heads(here) <= greatest(earlier, coalesce(private.writer_limit(here), 1e9)));
  end if;
  return coalesce(new, old);
end
$$;

create trigger heads_before before insert or update on public.memberships for each row execute function private.count_heads();
create trigger heads_before before insert or update on public.invitations for each row execute function private.count_heads();
create constraint trigger heads_after after insert or update on public.memberships
  initially deferred for each row execute function private.count_heads();
create constraint trigger heads_after after insert or update on public.invitations
  initially deferred for each row execute function private.count_heads();
