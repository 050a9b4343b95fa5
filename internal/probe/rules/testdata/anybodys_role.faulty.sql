-- Expect: open anybodys_role
alter policy edits on plans using (exists (select from members where team_id = team and role = 'admin'));
