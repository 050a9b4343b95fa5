-- Expect: open public.boosts negative_amount
create table listings(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, title text not null, published boolean not null default true, budget_cents int not null default 100);
alter table listings enable row level security; create policy own on listings for select to authenticated using (user_id = auth.uid()); create policy pub on listings for select using (published);
create table boosts(id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users, listing_id uuid not null references listings, amount_cents int not null check (amount_cents > 0));
alter table boosts enable row level security; create policy own on boosts for all to authenticated using (user_id = auth.uid());
create function take() returns trigger language plpgsql security definer set search_path=public as $$ begin update listings set budget_cents = budget_cents - new.amount_cents where id = new.listing_id; return new; end $$;
create trigger take after insert on boosts for each row execute function take();
