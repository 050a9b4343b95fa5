-- Expect: leak replay
create or replace function give_back(ticket int) returns void language sql security definer as $$
  with back as (update tickets set returned = true where id = ticket and user_id = auth.uid() returning worth)
  update purses set credits = credits + worth from back where user_id = auth.uid() $$;
