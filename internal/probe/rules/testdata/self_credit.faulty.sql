-- Expect: open self_credit
alter policy spends on credit_entries with check (user_id = auth.uid());
