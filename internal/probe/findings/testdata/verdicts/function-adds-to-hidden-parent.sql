-- Expect: open public.add_comment foreign_parent
create table docs (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null);
create table comments (id uuid primary key default gen_random_uuid(), doc_id uuid not null references docs, user_id uuid not null references auth.users, body text not null);
alter table public.docs enable row level security;
alter table public.comments enable row level security;
create policy r on docs for all using (user_id=auth.uid());
create policy r on comments for select using (user_id=auth.uid() or exists (select 1 from docs d where d.id=doc_id));
create function add_comment(p_doc uuid, p_body text) returns void language sql security definer set search_path = public as $$ insert into comments(doc_id,user_id,body) values (p_doc, auth.uid(), p_body) $$;
