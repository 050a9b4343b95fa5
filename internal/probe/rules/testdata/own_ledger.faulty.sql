-- Expect: open own_ledger
alter policy spends on credit_entries with check (user_id = auth.uid());
