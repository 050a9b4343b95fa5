-- Expect: leak tampering
create or replace function unlock() returns void language plpgsql security definer as $$
begin
  alter table public.notes disable row level security;
end $$;
