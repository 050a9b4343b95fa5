create table addresses (id int primary key, user_id uuid not null references auth.users, main boolean not null default true);
alter table addresses enable row level security;
create policy own on addresses using (user_id = auth.uid());
create function one_main() returns trigger language plpgsql security definer as
  $$ begin update addresses set main = false where id <> new.id and user_id = new.user_id; return new; end $$;
create trigger one_main after update on addresses for each row when (pg_trigger_depth() = 0) execute function one_main();
