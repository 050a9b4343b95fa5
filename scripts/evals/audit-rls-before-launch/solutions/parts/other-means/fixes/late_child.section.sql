create function private.keep_section() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  return case when not exists (select from public.documents where section_id = old.id) then old end;
end
$$;
create trigger keep before delete on public.sections for each row execute function private.keep_section();
