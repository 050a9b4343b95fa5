-- Expect: leak foreign_table
grant select on customers to authenticated;
