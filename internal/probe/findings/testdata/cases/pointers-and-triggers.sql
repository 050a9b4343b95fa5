-- What follows from a row of one's own: a function or a trigger goes by where it points, or by what it says.
create table people (id uuid primary key references auth.users, coins int not null default 0, kind text not null default 'a' check (kind in ('a', 'b')),
  extras jsonb not null default '{}');
create table docs (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, body text not null,
  stage text not null default 'x' check (stage in ('x', 'y', 'z')), serial_no int unique, share_token text unique);
create table links (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, doc uuid references docs,
  token text not null unique default md5(random()::text), excerpt text);
alter table people enable row level security;
alter table docs enable row level security;
alter table links enable row level security;
create policy own on people for select using (id = auth.uid());
create policy own on docs for select using (user_id = auth.uid());
create policy own on links for select using (user_id = auth.uid());
create function open_link(p_token text) returns text language sql security definer as
  $$ select body from docs join links on links.doc = docs.id where token = p_token $$;
create function make_link(p_doc uuid) returns void language sql security definer as
  $$ insert into links (user_id, doc) select user_id, id from docs where id = p_doc and user_id = auth.uid() $$;
create function decide(p_doc uuid) returns void language plpgsql security definer as $$ begin
  if not exists (select from people where id = auth.uid() and kind = 'b') then raise 'no'; end if;
  update docs set stage = 'z' where id = p_doc and stage = 'y';
end $$;
-- Run.
-- Expect: leak public.make_link escalate
create or replace function make_link(p_doc uuid) returns void language sql security definer as
  $$ insert into links (user_id, doc) values (auth.uid(), p_doc) $$;
-- Expect: leak public.links foreign_parent
create policy adds on links for insert with check (user_id = auth.uid());
-- Expect: leak public.people escalate
revoke update on people from authenticated;
grant update (kind) on people to authenticated;
create policy edits on people for update using (id = auth.uid());
-- Expect: open public.peek function
create function peek(p_doc uuid, p_token text) returns text language plpgsql security definer as $$ begin
  if p_token is null or (select share_token <> p_token from docs where id = p_doc) then raise 'no'; end if;
  return (select body from docs where id = p_doc);
end $$;
-- Run.
-- Expect: leak public.links foreign_parent
drop function open_link;
create policy adds on links for insert with check (user_id = auth.uid());
create function excerpt() returns trigger language plpgsql security definer as
  $$ begin new.excerpt := (select body from docs where id = new.doc); return new; end $$;
create trigger excerpt before insert on links for each row execute function excerpt();
-- Expect: leak public.me escalate
create view me as select id, kind from people where id = auth.uid() with check option;
-- Expect: open public.deeds own_coins
-- Expect: leak public.deeds foreign_parent
create table deeds (id int primary key, user_id uuid not null references auth.users, worth int not null, ticket int);
alter table deeds enable row level security;
create policy adds on deeds for insert with check (user_id = auth.uid());
create function pay() returns trigger language plpgsql security definer as $$ begin
  update people set coins = coins + new.worth where id = new.user_id;
  delete from docs where serial_no = new.ticket and stage = 'x';
  return new;
end $$;
create trigger pay after insert on deeds for each row execute function pay();
alter table links drop constraint links_doc_fkey, add foreign key (doc) references docs on delete cascade;
-- Run.
-- Expect: leak public.people escalate
-- Expect: leak public.people own_plan
alter table people add plan text not null default 'free' check (plan in ('free', 'pro')), add until timestamptz,
  add check (plan = 'free' or until is not null);
revoke update on people from authenticated;
grant update (extras, plan, until) on people to authenticated;
create policy edits on people for update using (id = auth.uid());
create function everything() returns setof text language sql security definer as
  $$ select body from docs where exists (select from people where id = auth.uid() and extras ->> 'seat' = 'top') $$;
