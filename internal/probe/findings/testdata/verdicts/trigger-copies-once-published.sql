create table drafts (id uuid primary key default gen_random_uuid(), user_id uuid not null default auth.uid() references auth.users on delete cascade, title text not null, status text not null default 'draft' check(status in ('draft','published')));
alter table drafts enable row level security;
create policy drafts_all_2 on drafts for all to authenticated using (user_id=(select auth.uid())) with check (user_id=(select auth.uid()));
create table feed (id uuid primary key default gen_random_uuid(), title text not null);
alter table feed enable row level security;
create policy feed_select_4 on feed for select to anon, authenticated using (true);
create function f() returns trigger language plpgsql security definer set search_path=public as $$
  begin if new.status='published' and old.status<>'published' then insert into feed(title) values(new.title); end if; return new; end
$$;
create trigger f after update on drafts for each row execute function f();
