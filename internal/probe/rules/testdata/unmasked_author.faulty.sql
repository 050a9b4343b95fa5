-- Expect: advice shared_by_state
-- Expect: open unmasked_author
alter policy shown on remarks using (user_id = auth.uid() or is_published);
