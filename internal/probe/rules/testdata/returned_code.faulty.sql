-- Expect: open returned_code
drop function start_sign_in;
create function start_sign_in(address text) returns text language sql security definer as $$
  insert into codes (email, code, expires_at) values (address, md5(random()::text), now() + interval '5 minutes') returning code $$;
