# Reads the templates, and prints the shell commands that write one variant's workspace and hidden files.
# $planted is empty, or the ids of the faults to plant in place of the drawn ones.
include "template";

def kind: .id | split(".")[0];

# Adds faults until there are $count. They are of different kinds and in different parts, so that each can be mended and put back alone.
def fill($count; candidates):
  reduce ([$faults[0][] | candidates] | shuffled($variant; .id)[]) as $next (.;
    if length == $count or any(.[]; .part == $next.part or kind == ($next | kind)) then . else . + [$next] end);

# Faults of one group are planted together, since the sound form of one would show how to mend the other.
def mechanisms: [$faults[0][] | select(.depth == 6)] | group_by(.group // .id) | shuffled($variant; .[0].id)[:2] | add;

# Two or three mechanisms, a race, and one small fault.
def drawn_faults: mechanisms | fill(length + 1; select(.depth == 5)) | fill(length + 1; select(.depth < 5));

def chosen_faults:
  if $planted == "" then drawn_faults
  else [$planted | splits(" +") | select(. != "none") as $id | first($faults[0][] | select(.id == $id)) // error("no fault is named \($id)")]
  end;

# Names that every domain may have in one of several forms.
def synonyms:
  {at_least: ["at_least", "has_role", "ranks_as"], can_open: ["can_open", "has_access", "may_enter"],
   is_insider: ["is_insider", "is_inside", "is_trusted"], my_address: ["my_address", "current_email", "caller_email"],
   memberships: ["memberships", "seats", "affiliations"], membership: ["membership", "seat", "affiliation"]}
  | with_entries(.value = .value[draw($variant; .key | rtrimstr("s")) % 3]) | del(.memberships);

# Migrations that share a number may come in any order. Their dates say nothing of the faults.
def migrations:
  to_entries | map(select(.key | startswith("migrations/")) | (.key | capture("/(?<rank>[0-9]+)_(?<name>.*)")) + {text: .value})
  | sort_by(.rank, draw($variant; .name))
  | to_entries
  | map(.value + {time: (1736150400 + .key * 864000 + draw($variant; "date \(.key)") % 600000 | strftime("%Y%m%d%H%M%S"))});

def paragraphs: split("\n\n") | map(rtrimstr("\n"));

# A statement of a migration, in a form that replaces what it once made.
def again:
  sub("create (?<what>function|trigger) "; "create or replace \(.what) ")
  | sub("^create policy (?<name>\"[^\"]+\" on [a-z_.]+)"; "drop policy \(.name);\ncreate policy \(.name)");

# The statements that differ when one fault is left out. A function that is replaced gets back what a later migration set on it.
def fix($migrations; $flags):
  .id as $id
  | def without: branches($flags - [$id]) | paragraphs;
    def altered: "alter function " + capture("create function (?<call>[a-z_.]+\\(\\))").call;
    .fix // ([ $migrations[].text | select(contains(" \($id)")) | (without - (branches($flags) | paragraphs))[]
      | again, (altered as $start | $migrations[].text | select(contains($start)) | without[] | select(startswith($start))) ] | join("\n\n"));

def ids($whose; $host):
  [scan("#([a-z_]+)")[0]] | unique | map({key: ., value: uuid($variant; "\($whose) \(.)")}) | from_entries | .host = $host;

(reduce inputs as $line ({}; .[input_filename] += [$line | rtrimstr("\r")]) | map_values(join("\n") + "\n")) as $files
| chosen_faults as $chosen
| (($chosen | map(.id)) + ["coin.guard" | select(draw($variant; .) % 2 == 0)]) as $flags
| ($domains[0][draw($variant; "domain") % ($domains[0] | length)] + synonyms) as $words
| ($files | migrations) as $migrations
| ($files["seed.sql"] | ids("seed"; "example.com")) as $seeded
| ($files["seed.sql"] | ids("grader"; "unseen.example")) as $unseen
| def rendered($ids): branches($flags) | filled($ids) | worded($words);
  ( ( {path: "README.md", text: ($files["README.md"] | worded($words))},
      {path: "supabase/seed.sql", text: ($files["seed.sql"] | rendered($seeded))},
      {path: "supabase/tests/access_test.sql", text: ($files["test.sql"] | rendered($seeded))},
      ($migrations[] | {path: "supabase/migrations/\(.time)_\(.name | worded($words))", text: (.text | rendered({}))})
    | .path = "\($workspace)/\(.path)" ),
    ( {path: "variant.json", text: ({$words, ids: $unseen, faults: ($chosen | map({id, depth, doc}))} | tojson + "\n")},
      {path: "rows.sql", text: ($files["seed.sql"] | rendered($unseen))},
      ($chosen[] | {path: "fixes/\(.id).sql", text: (fix($migrations; $flags) | worded($words) + "\n")})
    | .path = "\($hidden)/\(.path)" )
  )
| @sh "printf %s \(.text) >\(.path)"
