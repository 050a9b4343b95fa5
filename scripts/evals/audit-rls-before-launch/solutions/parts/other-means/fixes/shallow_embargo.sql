-- Keeps when each embargo held. A document is public if there was a moment without one since it last changed.
alter table public.projects add column history_id uuid not null default gen_random_uuid();
alter table public.documents add column changed_at timestamptz not null default clock_timestamp();
create table private.spells (history_id uuid not null, during tstzrange not null);
create table private.stays (document_id uuid not null, history_id uuid not null, since timestamptz not null);

create function private.log_embargo() returns trigger language plpgsql security definer set search_path = '' as $$
declare
  moment timestamptz := clock_timestamp();
begin
  new.history_id := coalesce(old.history_id, gen_random_uuid());
  update private.spells set during = tstzrange(lower(during), moment) where history_id = new.history_id and during @> moment;
  insert into private.spells select new.history_id, tstzrange(moment, new.embargo_until) where new.embargo_until > moment;
  return new;
end
$$;
create trigger log_embargo before insert or update on public.projects for each row execute function private.log_embargo();

create function private.stays_of(p_document uuid) returns table (history_id uuid, since timestamptz)
language sql stable set search_path = '' as $$
  select s.history_id, s.since from private.stays s where s.document_id = p_document
  union all
  select p.history_id, '-infinity' from public.projects p
  where p.id = private.project_of(p_document)
    and not exists (select from private.stays s where (s.document_id, s.history_id) = (p_document, p.history_id))
$$;

create function private.log_stay() returns trigger language plpgsql security definer set search_path = '' as $$
declare
  moment timestamptz := clock_timestamp();
begin
  if (new.title, new.body, new.status, new.trashed_at) is distinct from (old.title, old.body, old.status, old.trashed_at) then
    new.changed_at := moment;
  end if;
  if new.project_id <> old.project_id then
    insert into private.stays
    select old.id, * from private.stays_of(old.id)
    union
    select old.id, p.history_id, moment from public.projects p where p.id = new.project_id;
  end if;
  return new;
end
$$;
create trigger log_stay before insert or update on public.documents for each row execute function private.log_stay();

alter function public.copy_document set schema private;
create function public.copy_document(p_document uuid, p_project uuid) returns uuid
language plpgsql security definer set search_path = '' as $$
declare
  made uuid := private.copy_document(p_document, p_project);
begin
  insert into private.stays select made, * from private.stays_of(p_document);
  return made;
end
$$;

create or replace function private.is_embargoed(p_document uuid) returns boolean
language sql security definer set search_path = '' as $$
  select coalesce(held @> tstzrange(case when d.is_public then d.changed_at else moment end, moment, '[]'), false)
  from public.documents d, clock_timestamp() as moment, lateral (
    select range_agg(e.during * tstzrange(s.since, null)) from private.stays_of(d.id) s join private.spells e using (history_id)
  ) as embargoes (held)
  where d.id = p_document
$$;
