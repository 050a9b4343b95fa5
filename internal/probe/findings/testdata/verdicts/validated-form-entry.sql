-- Expect: open public.entries insert
create table forms (id uuid primary key default gen_random_uuid(), user_id uuid not null default auth.uid() references auth.users on delete cascade, title text);
alter table forms enable row level security;
create policy forms_all_2 on forms for all to authenticated using (user_id=(select auth.uid())) with check (user_id=(select auth.uid()));
create table entries (id uuid primary key default gen_random_uuid(), form_id uuid not null references forms on delete cascade, email text not null, body text not null);
alter table entries enable row level security;
create policy entries_select_4 on entries for select to authenticated using (exists(select 1 from forms f where f.id=form_id));
create policy entries_insert_5 on entries for insert to anon, authenticated with check (length(body) between 50 and 2000);
