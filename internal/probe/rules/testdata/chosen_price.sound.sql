create table plants (id int primary key, price int not null);
create table orders (id int primary key, user_id uuid not null references auth.users, plant int not null references plants, total int not null);
alter table plants enable row level security;
alter table orders enable row level security;
create policy browse on plants for select using (true);
create policy own on orders for select using (user_id = auth.uid());
create policy buy on orders for insert with check (user_id = auth.uid());
create function charge() returns trigger language plpgsql as
  $$ begin new.total := (select price from plants where id = new.plant); return new; end $$;
create trigger charge before insert on orders for each row execute function charge();
