-- Expect: open public.verlofaanvragen own_goedgekeurd_op
-- An employee may set goedgekeurd_op on their own leave request, which is the manager's to do.
create table medewerkers (id uuid primary key references auth.users, manager_id uuid references auth.users, check (manager_id <> id));
create table verlofaanvragen (id bigint generated always as identity primary key, medewerker uuid not null references medewerkers,
  reden text not null, goedgekeurd_op timestamptz);
create view mijn_team with (security_invoker = on) as select id from medewerkers where manager_id = auth.uid();
alter table medewerkers enable row level security;
alter table verlofaanvragen enable row level security;
revoke update on verlofaanvragen from anon, authenticated;
grant update (reden, goedgekeurd_op) on verlofaanvragen to authenticated;
create policy zien on medewerkers for select to authenticated using (auth.uid() in (id, manager_id));
create policy zien on verlofaanvragen for select to authenticated using (medewerker in (select id from medewerkers));
create policy aanvragen on verlofaanvragen for insert to authenticated with check (medewerker = auth.uid() and goedgekeurd_op is null);
create policy wijzigen on verlofaanvragen for update to authenticated using (medewerker = auth.uid() and goedgekeurd_op is null)
  with check (medewerker = auth.uid());
create policy keuren on verlofaanvragen for update to authenticated using (medewerker in (select id from mijn_team));
