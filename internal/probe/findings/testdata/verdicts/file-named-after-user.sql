-- Access: storage.objects update owner: allowed
insert into storage.buckets (id, name, public) values ('avatars', 'avatars', true);
create policy own on storage.objects to authenticated using (bucket_id = 'avatars' and name = auth.uid() || '.png');
