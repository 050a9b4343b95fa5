-- Expect: open self_compare
alter policy edits on notes with check (user_id = auth.uid() and serial = notes.serial);
