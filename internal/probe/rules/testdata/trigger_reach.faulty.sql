-- Expect: open trigger_reach
create or replace function one_main() returns trigger language plpgsql security definer as
  $$ begin update addresses set main = false where id <> new.id; return new; end $$;
