-- Expect: leak storage.objects/docs delete
insert into storage.buckets(id,name) values('docs','docs'),('vault','vault');
create table holds(path text primary key); alter table holds enable row level security;
create policy d on storage.objects for delete to authenticated using (bucket_id<>'vault' and not exists(select 1 from holds h where h.path=objects.name and objects.bucket_id='vault'));
