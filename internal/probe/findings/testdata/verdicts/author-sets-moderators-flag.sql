-- Expect: open public.topics self_approval
create schema private; grant usage on schema private to authenticated;
create table public.boards (id uuid primary key default gen_random_uuid(), name text not null);
alter table public.boards enable row level security;
create table public.board_members (board_id uuid not null references public.boards on delete cascade, user_id uuid not null references auth.users (id) on delete cascade, role text not null default 'member' check (role in ('moderator', 'member')), primary key (board_id, user_id));
alter table public.board_members enable row level security;
create function private.board_role(target uuid) returns text language sql stable security definer set search_path = public, pg_temp as $$ select role from board_members where board_id = target and user_id = auth.uid() $$;
create policy see on public.boards for select to authenticated using (private.board_role(id) is not null);
create policy see on public.board_members for select to authenticated using (private.board_role(board_id) is not null);
create table public.topics (id uuid primary key default gen_random_uuid(), board_id uuid not null references public.boards, author_id uuid not null references auth.users (id) on delete cascade, body text not null, is_pinned boolean not null default false, is_locked boolean not null default false);
alter table public.topics enable row level security;
create policy see on public.topics for select to authenticated using (private.board_role(board_id) is not null);
create policy start on public.topics for insert to authenticated with check (author_id = auth.uid() and private.board_role(board_id) is not null);
revoke insert on public.topics from anon, authenticated; grant insert (id, board_id, author_id, body) on public.topics to authenticated;
create policy edit on public.topics for update to authenticated using (author_id = auth.uid() and private.board_role(board_id) is not null);
create function public.moderate_topic(topic uuid, pin boolean, shut boolean) returns void language sql security definer set search_path = public, pg_temp as $$ update topics set is_pinned = pin, is_locked = shut where id = topic and private.board_role(board_id) = 'moderator' $$;
revoke execute on function public.moderate_topic from public, anon;
