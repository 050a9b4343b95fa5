create table public.guilds (id uuid primary key default gen_random_uuid(), name text not null);
create table public.guild_members (guild_id uuid references public.guilds, user_id uuid references auth.users, primary key (guild_id, user_id));
create table public.ranks (id uuid primary key default gen_random_uuid(), guild_id uuid not null references public.guilds, name text not null);
create table public.rank_ladder (upper_rank_id uuid not null references public.ranks, lower_rank_id uuid not null references public.ranks,
  primary key (upper_rank_id, lower_rank_id), check (upper_rank_id is distinct from lower_rank_id));
alter table public.guilds enable row level security;
alter table public.guild_members enable row level security;
alter table public.ranks enable row level security;
alter table public.rank_ladder enable row level security;
create policy own on public.guild_members for select to authenticated using (user_id = auth.uid());
