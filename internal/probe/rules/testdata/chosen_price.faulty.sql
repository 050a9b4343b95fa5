-- Expect: open chosen_price
drop trigger charge on orders;
