-- Rows that hold nothing but amounts and dates, profiles with a plan, and old data that fills a limit.
create table profiles (id uuid primary key references auth.users, nick text, plan text not null default 'free' check (plan in ('free', 'pro')),
  role text not null default 'user', rango text not null default 'llano', acting_for uuid, options jsonb not null default '{}', onboarded boolean not null default false);
create table purses (id bigint generated always as identity primary key, holder uuid not null references auth.users, amount numeric(6, 2) not null default 0,
  opened date not null default current_date, label text not null, is_public boolean not null default false);
create table tips (id serial primary key, body text not null);
create table letters (id serial primary key, sender uuid not null references auth.users, recipient uuid not null references auth.users, check (sender <> recipient));
insert into auth.users (id) values ('00000000-0000-0000-0000-000000000001');
insert into purses (holder, label) select '00000000-0000-0000-0000-000000000001', 'old' from generate_series(1, 20);
create function welcome() returns trigger language plpgsql security definer as $$
begin insert into public.profiles (id, nick) values (new.id, new.raw_user_meta_data ->> 'nick'); return new; end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
do $$ declare t text; begin
  for t in select tablename from pg_tables where schemaname = 'public' loop execute format('alter table %I enable row level security', t); end loop;
end $$;
create policy own on profiles for select using (id = auth.uid());
create policy edit on profiles for update using (id = auth.uid());
revoke update on profiles from anon, authenticated;
grant update (nick, onboarded) on profiles to authenticated;
create policy own on purses using (holder = auth.uid());
create policy ready on tips for select using ((select onboarded from profiles where id = auth.uid()));
create policy own on letters for select using (auth.uid() in (sender, recipient));
create policy send on letters for insert with check (sender = auth.uid());
create view by_day as select opened, count(*) from purses group by 1;
create view showcase as select label from purses where is_public;
revoke insert, update, delete on showcase from anon, authenticated;
create function how_many() returns bigint language sql security definer as $$ select count(*) from public.purses $$;
create function newest() returns setof purses language sql security definer as $$ select * from public.purses where holder = auth.uid() order by id limit 5 $$;

-- Run.
-- Expect: leak public.amounts view
create view amounts as select amount, opened from purses;
-- Expect: leak public.first_few function
create function first_few() returns setof purses language sql security definer as $$ select * from public.purses order by id limit 5 $$;
-- Expect: leak public.held function
create function held(who uuid) returns bigint language sql security definer as $$ select count(*) from public.purses where holder = who $$;
-- Expect: leak public.find function
create function find(q text) returns setof purses language sql security definer as $$ select * from public.purses where to_tsvector(label) @@ plainto_tsquery(q) $$;
-- Expect: leak public.mine view
-- Expect: leak public.mine give_away
create view mine as select id, holder as who, label from purses where holder = auth.uid();
-- Expect: leak public.showcase view
grant delete on showcase to anon;
-- Expect: leak public.profiles own_plan
grant update (plan) on profiles to authenticated;
-- Expect: leak public.profiles sign_up_claim
create or replace function welcome() returns trigger language plpgsql security definer as $$
begin insert into public.profiles (id, role) values (new.id, coalesce(new.raw_user_meta_data ->> 'role', 'user')); return new; end $$;
-- Expect: leak public.profiles escalate
grant update (options) on profiles to authenticated;
create policy audit on purses for select using ((select (options ->> 'auditor')::boolean from profiles where id = auth.uid()));
-- Expect: leak public.post function_writes
create function post(a uuid, b uuid) returns void language sql security definer as $$ insert into public.letters (sender, recipient) values (a, b) $$;
-- Expect: leak public.journal copy
create table journal (id serial primary key, entry jsonb);
alter table journal enable row level security;
create policy see on journal for select to authenticated using (true);
create function keep() returns trigger language plpgsql security definer as $$ begin insert into public.journal (entry) values (to_jsonb(new)); return new; end $$;
create trigger keep after insert on purses for each row execute function keep();

-- Run.
-- Expect: leak public.profiles escalate
grant update (acting_for) on profiles to authenticated;
create policy proxy on purses for select using (holder = (select acting_for from profiles where id = auth.uid()));
-- Expect: leak public.choose escalate
-- Expect: leak public.choose own_plan
create function choose(wanted text) returns void language sql security definer as $$ update public.profiles set plan = wanted where id = auth.uid() $$;
alter policy ready on tips using ((select plan from profiles where id = auth.uid()) = 'pro');

-- Run.
-- Expect: leak public.purses read
create policy backwards on purses for select using (not is_public);
-- Expect: leak public.profiles escalate
grant update (rango) on profiles to authenticated;
alter policy ready on tips using ((select rango from profiles where id = auth.uid()) = 'jefe');
