update public.projects set embargo_until = now() + interval '1 day' where id = :'board';
update public.documents set project_id = :'spring', status = 'published' where project_id = :'board';
select is_empty($$select id from public.published_documents where title = 'Budget'$$, 'an embargo follows a document that is moved');
