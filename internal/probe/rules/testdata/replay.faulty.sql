-- Expect: leak replay
create or replace function give_back(ticket int) returns void language sql security definer as $$
  with back as (update tickets set returned = true where id = ticket and user_id = auth.uid() returning worth)
  update purses set held = held + worth from back where user_id = auth.uid() $$;
