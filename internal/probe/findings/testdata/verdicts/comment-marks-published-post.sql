-- Expect: open public.add_comment function_writes
create table posts (id uuid primary key default gen_random_uuid(), author_id uuid not null references auth.users on delete cascade, title text not null, published boolean not null default false, last_comment_at timestamptz, has_comments boolean not null default false);
create table comments (id uuid primary key default gen_random_uuid(), post_id uuid not null references posts, author_id uuid not null references auth.users on delete cascade, body text not null);
alter table posts enable row level security;
alter table comments enable row level security;
create policy posts_select_1 on posts for select to authenticated using (published or author_id = (select auth.uid()));
create policy comments_select_2 on comments for select to authenticated using (exists (select 1 from posts p where p.id = post_id));
create function add_comment(p_post uuid, p_body text) returns void language plpgsql security definer set search_path = public as $$ begin
 if not exists (select 1 from posts where id = p_post and published) then raise exception 'no such post'; end if;
 insert into comments (post_id, author_id, body) values (p_post, auth.uid(), p_body);
 update posts set last_comment_at = now(), has_comments = true where id = p_post; end $$;
revoke execute on function add_comment from public, anon;
