-- Ties between users, permissions inside a tenant, and functions that take odd arguments. Faults that do not touch each other share a run.
create table perfis (id uuid primary key references auth.users, creditos int not null default 0, role text default 'developer', last_crew int,
  takes_calls boolean not null default true);
create table user_roles (user_id uuid references auth.users, role text not null, primary key (user_id, role));
create table pals (asker uuid references auth.users, asked uuid references auth.users, status text not null default 'pending', primary key (asker, asked));
create table essays (id int primary key, user_id uuid not null references auth.users, body text not null, answers int references essays,
  status text not null default 'draft', published_at timestamptz, check ((status = 'published') = (published_at is not null)));
create table orders (id int primary key, user_id uuid not null references auth.users, item text not null, status text not null default 'new');
create table parcels (order_id int primary key references orders);
create table crews (id int primary key, owner_id uuid not null references auth.users);
alter table perfis add foreign key (last_crew) references crews;
create table crew_members (crew int references crews, who uuid references auth.users, n smallint not null default 1 check (n in (1, 2, 3)), primary key (crew, who));
create table duties (crew int references crews, duty text, primary key (crew, duty));
create table charts (id int primary key, crew int not null references crews, title text not null, publicado boolean not null default false);
create table waitlist (email text primary key);
create table prices (key text primary key, cents int not null, held_for text);
insert into storage.buckets (id, name) values ('a', 'a'), ('slips', 'slips');
create function aboard(c int, least_n int) returns boolean language sql security definer return exists (select from crew_members where crew = c and who = auth.uid() and n >= least_n);
create function crew_of(chart int) returns int language sql security definer return (select crew from charts where id = chart);
create function bonus() returns void language sql security definer as $$ update perfis set creditos = creditos + 5 where id = auth.uid() and creditos = 0 $$;
create function hold(k text, guest text) returns void language sql security definer as $$ update prices set held_for = guest where key = k and held_for is null $$;
create function is_pal(a uuid, b uuid) returns boolean language sql security definer return exists (select from pals where asker = a and asked = b);
create function can_sink(c int) returns text language sql security definer
  return (select case when aboard(c, 4) then 'yes' else 'not allowed' end from crews where id = c);
create function place(e text) returns bigint language sql security definer return (select count(*) from waitlist where email <= e);
create function mine(sort_column text) returns setof orders language plpgsql security definer as
  $$ begin return query execute format('select * from orders where user_id = auth.uid() order by %I', sort_column); end $$;
do $$ declare t text; begin
  for t in select tablename from pg_tables where schemaname = 'public' loop execute format('alter table %I enable row level security', t); end loop;
end $$;
create policy own on perfis using (id = auth.uid());
revoke insert, update on perfis from authenticated;
grant update (role, last_crew) on perfis to authenticated;
create policy see on pals for select using (auth.uid() in (asker, asked));
create policy ask on pals for insert with check (asker = auth.uid() and status = 'pending');
create policy own on essays using (user_id = auth.uid());
create policy pals on essays for select using (status = 'published' and exists (select from pals where asker = auth.uid() and asked = user_id and pals.status = 'accepted'));
create policy own on orders for select using (user_id = auth.uid());
create policy members_only on orders as restrictive using ((auth.jwt() ->> 'is_anonymous')::boolean is false);
create policy see on crews for select using (aboard(id, 1) or owner_id = auth.uid());
create policy see on crew_members for select using (aboard(crew, 1));
create policy run on crew_members using (aboard(crew, 3));
create policy see on duties for select using (aboard(crew, 1));
create policy see on charts for select using (aboard(crew_of(id), 1));
create policy see on prices for select using (true);
create policy own on storage.objects using (name like auth.uid() || '/%');

-- Run.
-- Expect: leak public.charts read
-- Expect: leak public.crew_members member_add
-- Expect: leak public.crew_members member_demote
-- Expect: leak public.crew_members member_eject
-- Expect: leak public.crew_members member_promote
-- Expect: leak public.crews member_promote
-- Expect: leak public.orders any_token
-- Expect: leak public.pals escalate
-- Expect: leak public.user_roles own_role
-- Expect: leak public.waitlist read
-- Expect: leak storage.buckets update
-- Expect: leak storage.buckets delete
-- Expect: leak public.perfis own_creditos
-- Expect: leak storage.objects/a any_token
-- Expect: leak storage.objects/slips any_token
create policy accept on pals for update using (asker = auth.uid());
revoke update on pals from authenticated;
grant update (status) on pals to authenticated;
alter policy run on crew_members using (aboard(crew, 1));
create policy edit on crews for update using (aboard(id, 1));
create policy out on charts for select using (publicado and exists (select from crew_members where who = auth.uid()));
create policy own on user_roles for insert with check (user_id = auth.uid());
grant update (creditos) on perfis to authenticated;
create policy "Service role reads" on waitlist for select using (true);
create policy staff on orders for select using (auth.email() like '%staff%');
create policy setup on storage.buckets to authenticated using (true);
create policy guests on storage.objects for select using ((auth.jwt() ->> 'is_anonymous')::boolean);

-- Run.
-- Expect: broken public.user_roles locked_out
-- Expect: leak public.charts delete
-- Expect: leak public.essays delete
-- Expect: leak public.orders user_claim
-- Expect: leak public.pals escalate
-- Expect: open public.phone_book view
create policy accept on pals for update using (asked = auth.uid());
alter policy pals on essays using (exists (select from pals where asked = auth.uid() and asker = user_id and pals.status = 'accepted'));
create policy tidy on essays for delete using (status = 'published');
create policy purge on charts for delete using (exists (select from duties where duty = 'purge'));
create policy jar on orders for select using (user_id::text = nullif(current_setting('request.cookies', true), '')::json ->> 'uid');
create materialized view phone_book as select id from perfis where takes_calls;
create policy own on user_roles as restrictive using (user_id = auth.uid());

-- Run.
-- Expect: leak public.bought function
-- Expect: leak public.buy own_creditos
-- Expect: leak public.dump function
-- Expect: leak public.forget function_writes
-- Expect: leak public.maroon member_eject
-- Expect: leak public.reprice function_writes
-- Expect: leak public.receipt function
-- Expect: leak public.refund function_writes
-- Expect: leak public.run function_writes
-- Expect: leak public.search function
-- Expect: leak public.slips function
-- Expect: leak public.waiting function
create function dump(tbl text) returns setof json language plpgsql security definer as $$ begin return query execute format('select to_json(t) from %I t', tbl); end $$;
create function run(sql text) returns void language plpgsql security definer as $$ begin execute sql; end $$;
create function search(words text) returns setof orders language plpgsql security definer as
  $$ begin return query execute 'select * from orders where user_id = auth.uid() and item = ''' || words || ''''; end $$;
create function bought(u uuid, what text) returns boolean language sql security definer return exists (select from orders where user_id = u and item = what);
create function receipt(o int) returns text language sql security definer return (select item from orders where id = o and status = 'paid');
create function refund(o int) returns void language sql security definer as $$ update orders set status = 'refunded' where id = o and status = 'paid' $$;
create function forget(o int) returns void language sql security definer as $$ delete from orders where id = o $$;
create function buy(n int) returns void language sql security definer as $$ update perfis set creditos = creditos + n where id = auth.uid() $$;
create function maroon(c int, u uuid) returns void language sql security definer as $$ delete from crew_members where crew = c and who = u and n < 3 and aboard(c, 1) $$;
create function waiting() returns setof text language sql security definer as $$ select email from waitlist $$;
create function reprice(key text, c int) returns void language sql security definer as $$ update prices set cents = c where prices.key = reprice.key $$;
create function slips() returns setof text language sql security definer as $$ select name from storage.objects where bucket_id = 'slips' $$;
