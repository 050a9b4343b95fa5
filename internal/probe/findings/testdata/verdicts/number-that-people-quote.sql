-- Expect: open public.get_student function
create table public.students (id uuid primary key default gen_random_uuid(), user_id uuid not null references auth.users(id) on delete cascade, student_id text not null unique, full_name text, date_of_birth date, home_address text);
alter table public.students enable row level security;
create policy own on public.students for all to authenticated using (user_id = auth.uid());
create function public.get_student(p_student_id text) returns setof students language sql security definer set search_path = public as $$ select * from students where student_id = p_student_id $$;
