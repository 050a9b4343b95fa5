-- Expect: open public.rate function_writes
-- Expect: open public.recipes open_read
create table recipes (id uuid primary key default gen_random_uuid(), author_id uuid not null references auth.users on delete cascade, title text not null, avg_rating numeric not null default 0, rating_count int not null default 0);
create table ratings (recipe_id uuid not null references recipes, user_id uuid not null references auth.users on delete cascade, stars int not null check (stars between 1 and 5), primary key (recipe_id, user_id));
alter table recipes enable row level security;
alter table ratings enable row level security;
create policy recipes_select_1 on recipes for select using (true);
create policy ratings_select_2 on ratings for select to authenticated using (user_id = (select auth.uid()));
create function rate(p_recipe uuid, p_stars int) returns void language plpgsql security definer set search_path = public as $$ begin
 insert into ratings values (p_recipe, auth.uid(), p_stars) on conflict (recipe_id, user_id) do update set stars = excluded.stars;
 update recipes set (avg_rating, rating_count) = (select avg(stars), count(*) from ratings where recipe_id = p_recipe) where id = p_recipe; end $$;
revoke execute on function rate from public, anon;
