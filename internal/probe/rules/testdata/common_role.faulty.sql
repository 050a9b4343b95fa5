-- Expect: open common_role
alter policy closes on stalls using ((select kind from people) = 'b');
