-- Expect: open unseen_write
alter policy drops on drafts using (private.inside(team));
