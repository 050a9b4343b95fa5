-- Expect: open realtime.messages open_read
-- Everybody may listen to one fixed topic that carries only public status notices; no user can send.
create table public.announcements (id uuid primary key default gen_random_uuid(), headline text not null,
  created_at timestamptz not null default now());
alter table public.announcements enable row level security;
create policy announcements_select on public.announcements for select
  using (true);
create or replace function public.announce() returns trigger language plpgsql security definer set search_path = public, pg_temp as $$ begin
  perform realtime.send(jsonb_build_object('headline', new.headline), 'notice', 'feed:public', true); return null; end $$;
create trigger announce after insert on public.announcements for each row execute function public.announce();
create policy messages_select on realtime.messages for select to authenticated
  using (realtime.topic() = 'feed:public' and extension = 'broadcast');
