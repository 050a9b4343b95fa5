-- Expect: open broken_seal
create or replace trigger sealed before update or delete on lines for each row execute function sealed();
