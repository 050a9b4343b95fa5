create table rooms (id uuid primary key default gen_random_uuid(), name text not null, join_code text not null unique default upper(substr(md5(random()::text),1,12)));
create table room_members (room_id uuid not null references rooms, user_id uuid not null references auth.users on delete cascade, primary key (room_id, user_id));
alter table rooms enable row level security;
alter table room_members enable row level security;
create policy rooms_select_1 on rooms for select to authenticated using (exists (select 1 from room_members m where m.room_id = id and m.user_id = (select auth.uid())));
create policy room_members_select_2 on room_members for select to authenticated using (user_id = (select auth.uid()));
create function join_room(p_code text) returns uuid language plpgsql security definer set search_path = public as $$ declare r uuid; begin
 select id into r from rooms where join_code = upper(trim(p_code));
 if r is null then raise exception 'invalid code'; end if;
 insert into room_members values (r, auth.uid()) on conflict do nothing; return r; end $$;
revoke execute on function join_room from public, anon;
