create table bills (id int primary key, user_id uuid not null references auth.users, stage text not null default 'a' check (stage in ('a', 'b')));
create table lines (id int primary key, bill int not null references bills, item text not null);
alter table bills enable row level security;
alter table lines enable row level security;
create policy own on bills for select using (user_id = auth.uid());
create policy own on lines using (bill in (select id from bills));
create function sealed() returns trigger language plpgsql as $$ begin
  if exists (select from bills where id in (old.bill, new.bill) and stage = 'b') then raise 'the bill is final'; end if;
  return coalesce(new, old);
end $$;
create trigger sealed before insert or update or delete on lines for each row execute function sealed();
