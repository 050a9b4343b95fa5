-- A storage policy takes its paths from a function that returns rows of a table.
create table files (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, path text not null);
alter table files enable row level security;
create policy own on files for select to authenticated using (user_id = auth.uid());
create function my_files() returns setof files language sql stable as $$ select * from public.files where user_id = auth.uid() $$;
insert into storage.buckets (id, name) values ('docs', 'docs');
create policy r on storage.objects for select to authenticated using (bucket_id = 'docs' and name in (select f.path from my_files() f));
