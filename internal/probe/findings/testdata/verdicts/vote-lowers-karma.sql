-- Expect: open public.posts open_read
-- Expect: open public.profiles open_read
create table profiles (id uuid primary key references auth.users, username text, karma int not null default 0);
create table posts (id uuid primary key default gen_random_uuid(), author_id uuid not null references profiles, title text not null);
create table votes (post_id uuid not null references posts on delete cascade, user_id uuid not null references auth.users on delete cascade, value smallint not null check (value in (-1, 1)), primary key (post_id, user_id));
alter table profiles enable row level security;
alter table posts enable row level security;
alter table votes enable row level security;
create policy profiles_select_1 on profiles for select using (true);
create policy posts_select_2 on posts for select using (true);
create policy posts_insert_3 on posts for insert to authenticated with check (author_id = (select auth.uid()));
create policy votes_select_4 on votes for select to authenticated using (user_id = (select auth.uid()));
create policy votes_insert_5 on votes for insert to authenticated with check (user_id = (select auth.uid()));
create function keep_karma() returns trigger language plpgsql security definer set search_path = public as $$ begin update profiles set karma = karma + new.value where id = (select author_id from posts where id = new.post_id); return null; end $$;
create trigger t after insert on votes for each row execute function keep_karma();
