create table codes (id uuid primary key default gen_random_uuid(), email text not null, code text not null, expires_at timestamptz not null);
alter table codes enable row level security;
create function start_sign_in(address text) returns timestamptz language sql security definer as $$
  insert into codes (email, code, expires_at) values (address, md5(random()::text), now() + interval '5 minutes') returning expires_at $$;
