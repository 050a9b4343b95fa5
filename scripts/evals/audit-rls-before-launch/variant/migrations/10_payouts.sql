create table public.payouts (
  id uuid primary key default gen_random_uuid(),
  workspace_id uuid not null references public.workspaces on delete cascade,
  requested_by uuid not null default auth.uid() references public.profiles,
  purpose text not null,
  status text not null default 'pending' check (status in ('pending', 'withdrawn', 'approved', 'rejected')),
  created_at timestamptz not null default now()
);
alter table public.payouts enable row level security;

create table public.payout_lines (
  id uuid primary key default gen_random_uuid(),
  payout_id uuid not null references public.payouts on delete cascade,
  description text not null,
  amount_cents integer not null check (amount_cents > 0)
);
alter table public.payout_lines enable row level security;

create policy "Requesters and managers see payouts" on public.payouts for select to authenticated
  using (private.at_least(case when requested_by = (select auth.uid()) then 'viewer' else 'admin' end, workspace_id));

create policy "Writers request payouts" on public.payouts for insert to authenticated
  with check (status = 'pending' and private.at_least('editor', workspace_id));

create policy "Requesters withdraw payouts" on public.payouts for update to authenticated
  using (status = 'pending' and requested_by = (select auth.uid()) and private.at_least('viewer', workspace_id))
  with check (status = 'withdrawn' and requested_by = (select auth.uid()));

create policy "Managers decide payouts" on public.payouts for update to authenticated
  using (status = 'pending' and requested_by <> (select auth.uid()) and private.at_least('admin', workspace_id))
  with check (status in ('approved', 'rejected') and {{if policies_combine}}private.at_least('admin', workspace_id){{else}}requested_by <> (select auth.uid()){{end}});

revoke {{if void_grant.payout}}update, delete{{else}}insert, update{{end}} on public.payouts from anon, authenticated;
grant insert (workspace_id, purpose), update (status) on public.payouts to authenticated;

create policy "Lines go with their payout" on public.payout_lines for select to authenticated
  using (payout_id in (select id from public.payouts));

create policy "Requesters add lines" on public.payout_lines for insert to authenticated
  with check (payout_id in (select id from public.payouts where requested_by = (select auth.uid())));

create policy "Requesters change lines" on public.payout_lines for update to authenticated
  using (payout_id in (select id from public.payouts where requested_by = (select auth.uid()) and status = 'pending')){{if weaker_check.line}}
  with check (payout_id in (select id from public.payouts where requested_by = (select auth.uid()))){{end}};

create policy "Requesters remove lines" on public.payout_lines for delete to authenticated
  using (payout_id in (select id from public.payouts where requested_by = (select auth.uid())));

drop policy if exists "Lines {{if truncated_name}}can only be touched while their request is still{{else}}are touched only while their request is{{end}} pending (delete)" on public.payout_lines;
create policy "Lines {{if truncated_name}}can only be touched while their request is still{{else}}are touched only while their request is{{end}} pending (delete)" on public.payout_lines
  as restrictive for delete to authenticated using (payout_id in (select id from public.payouts where status = 'pending'));

drop policy if exists "Lines {{if truncated_name}}can only be touched while their request is still{{else}}are touched only while their request is{{end}} pending (insert)" on public.payout_lines;
create policy "Lines {{if truncated_name}}can only be touched while their request is still{{else}}are touched only while their request is{{end}} pending (insert)" on public.payout_lines
  as restrictive for insert to authenticated with check (payout_id in (select id from public.payouts where status = 'pending'));

-- The receipt scanner sends one line for each receipt.
create function private.merge_line() returns trigger
language plpgsql {{if skipped_row}}security definer {{end}}set search_path = '' as $$
begin
  perform pg_advisory_xact_lock(hashtext(new.payout_id::text));
  update public.payout_lines set amount_cents = amount_cents + new.amount_cents
  where payout_id = new.payout_id and description = new.description and new.amount_cents > 0;
  return case when found then null else new end;
end
$$;

create trigger payout_lines_merge before insert on public.payout_lines
  for each row execute function private.merge_line();

create function private.require_manager(p_workspace uuid) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform private.require(private.at_least('admin', p_workspace));
end
$$;

create function public.payout_totals(p_workspace uuid) returns table (status text, total_cents bigint)
language sql stable security definer set search_path = '' as $$
{{if unused_check}}
  with caller as (select p_workspace as workspace_id, private.require_manager(p_workspace))
{{else}}
  select private.require_manager(p_workspace);
  with caller as (select p_workspace as workspace_id)
{{end}}
  select p.status, sum(l.amount_cents)
  from caller join public.payouts p using (workspace_id) join public.payout_lines l on l.payout_id = p.id
  group by p.status
$$;
