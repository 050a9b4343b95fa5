set session_replication_role = replica;

insert into auth.users (id, aud, role, email, email_confirmed_at) values
  ('#owner', 'authenticated', 'authenticated', 'olga@hq.#host', '2025-03-01'),
  ('#admin', 'authenticated', 'authenticated', 'amir@hq.#host', '2025-03-01'),
  ('#deputy', 'authenticated', 'authenticated', 'dora@hq.#host', '2025-03-01'),
  ('#editor', 'authenticated', 'authenticated', 'emil@hq.#host', '2025-03-01'),
  ('#author', 'authenticated', 'authenticated', 'ayla@hq.#host', '2025-03-01'),
  ('#viewer', 'authenticated', 'authenticated', 'vera@hq.#host', '2025-03-01'),
  ('#suspended', 'authenticated', 'authenticated', 'sven@hq.#host', '2025-03-01'),
  ('#newcomer', 'authenticated', 'authenticated', 'nils@hq.#host', '2025-03-01'),
  ('#invitee', 'authenticated', 'authenticated', 'ines@mail.#host', '2025-03-01'),
  ('#stranger', 'authenticated', 'authenticated', 'saul@other.#host', '2025-03-01'),
  ('#staff', 'authenticated', 'authenticated', 'tess@support.#host', '2025-03-01');

insert into public.profiles (id, display_name, email, is_staff)
select id, initcap(split_part(email, '@', 1)), email, id = '#staff' from auth.users where email like '%.#host';

insert into public.enquiries (id, reply_to, message) values ('#enquiry', 'pat@mail.#host', 'Do you offer a yearly price?');

insert into public.workspaces (id, name, plan_id, join_domain) values
  ('#home', 'Harbour', 'team', 'hq.#host'),
  ('#away', 'Summit', 'free', null);

insert into public.memberships (workspace_id, user_id, role, suspended_at, {{if captured_parameter}}invited_by{{else}}brought_by{{end}}) values
  ('#home', '#owner', 'owner', null, '#owner'),
  ('#home', '#admin', 'admin', null, '#owner'),
  ('#home', '#deputy', 'admin', null, '#owner'),
  ('#home', '#editor', 'editor', null, '#admin'),
  ('#home', '#author', 'editor', null, '#admin'),
  ('#home', '#viewer', 'viewer', null, null),
  ('#home', '#suspended', 'editor', '2025-06-01', '#admin'),
  ('#away', '#stranger', 'owner', null, '#stranger');

insert into public.invitations (id, workspace_id, email, role, invited_by, expires_at) values
  ('#invitation', '#home', 'ines@mail.#host', 'editor', '#admin', '2099-01-01'),
  ('#lapsed', '#home', 'saul@other.#host', 'viewer', '#admin', '2025-04-01');

insert into public.projects (id, workspace_id, name, restricted, archived_at) values
  ('#open', '#home', 'Spring', false, null),
  ('#restricted', '#home', 'Board', true, null),
  ('#rival', '#home', 'Tender', true, null),
  ('#archived', '#home', 'Last year', false, '2025-05-01'),
  ('#empty', '#home', 'Autumn', false, null),
  ('#foreign', '#away', 'General', false, null);

insert into public.project_people (project_id, user_id) values ('#restricted', '#author');

insert into public.teams (id, workspace_id, name) values
  ('#top', '#home', 'Leadership'), ('#upper', '#home', 'Planning'), ('#lower', '#home', 'Finance'),
  ('#side', '#home', 'Outreach'), ('#leaf', '#home', 'New starters');

insert into public.project_teams (project_id, team_id) values ('#restricted', '#top');

insert into public.sections (id, project_id, name) values
  ('#section', '#open', 'In progress'),
  ('#bare_section', '#open', 'Ideas'),
  ('#restricted_section', '#restricted', 'Minutes'),
  ('#archived_section', '#archived', 'Done');

insert into public.documents (id, project_id, section_id, author_id, title, body, status, cover_path, trashed_at) values
  ('#shared', '#open', '#section', '#author', 'Kick-off', 'We start in April.', 'shared', null, null),
  ('#draft', '#open', null, '#author', 'First thoughts', 'Not ready yet.', 'draft', null, null),
  ('#published', '#open', null, '#author', 'Welcome', 'Hello, everybody.', 'published', '#published/cover.png', null),
  ('#trashed', '#open', null, '#author', 'Old schedule', 'We start in March.', 'shared', null, '2025-04-01'),
  ('#confidential', '#restricted', null, '#author', 'Budget', 'Down by a tenth.', 'shared', null, null),
  ('#frozen', '#archived', null, '#author', 'Review', 'It went well.', 'shared', null, null),
  ('#theirs', '#foreign', null, '#stranger', 'Roadmap', 'Ship in June.', 'shared', null, null);

insert into public.revisions (id, document_id, title, body, status) values
  ('#revision', '#shared', 'Kick-off', 'We start soon.', 'shared'),
  ('#draft_revision', '#shared', 'Kick-off', 'Ask about the money first.', 'draft'),
  ('#published_revision', '#published', 'Welcome', 'Hello.', 'shared');

insert into public.remarks (id, document_id, author_id, body, internal, created_at) values
  ('#plain_note', '#shared', '#viewer', 'Which week?', false, '2025-04-02'),
  ('#internal_note', '#shared', '#author', 'The lease is unsigned.', true, '2025-04-03'),
  ('#confidential_note', '#confidential', '#owner', 'Keep this to ourselves.', false, '2025-04-04');

insert into public.watches (document_id, user_id) values ('#shared', '#author');

insert into public.notifications (id, user_id, document_id, excerpt) values ('#notification', '#author', '#shared', 'Which week?');

insert into public.share_links (id, document_id, token, created_by, expires_at) values
  ('#link', '#shared', '#token', '#editor', null),
  ('#old_link', '#shared', '#old_token', '#editor', '2025-05-01');

insert into public.payouts (id, workspace_id, requested_by, purpose, status) values
  ('#pending', '#home', '#editor', 'Site visit', 'pending'),
  ('#approved', '#home', '#editor', 'Printing', 'approved');

insert into public.payout_lines (id, payout_id, description, amount_cents) values
  ('#pending_line', '#pending', 'Train', 8400),
  ('#approved_line', '#approved', 'Posters', 2150);

insert into public.webhooks (id, workspace_id, url, signing_key) values ('#webhook', '#home', 'https://hooks.#host/in', '#key');

insert into public.activity (id, workspace_id, actor_id, subject, action, details, happened_on) values
  ('#event_a', '#home', '#owner', 'memberships', 'insert', '{"role": "admin"}', '2024-11-05'),
  ('#event_b', '#home', '#admin', 'invitations', 'insert', '{"role": "editor"}', '2025-03-02'),
  ('#event_c', '#home', '#owner', 'webhooks', 'insert', '{"active": true}', '2026-01-12');

insert into storage.objects (id, bucket_id, name, owner_id) values
  ('#file', 'attachments', '#shared/agenda.pdf', '#editor'),
  ('#cover', 'attachments', '#published/cover.png', '#admin'),
  ('#unlisted_file', 'attachments', '#published/source.zip', '#admin'),
  ('#confidential_file', 'attachments', '#confidential/figures.csv', '#author');

reset session_replication_role;
