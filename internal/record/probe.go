package record

import (
	"encoding/json"
	"slices"
	"strings"
)

// Op is what is done to an object.
type Op string

// The operations.
const (
	Select Op = "select"
	Insert Op = "insert"
	Update Op = "update"
	Delete Op = "delete"
	Call   Op = "call"
)

// Table says whether a table was probed, and who owns its rows.
type Table struct {
	Object    string    `json:"object"`
	Probed    bool      `json:"probed"`
	Reason    string    `json:"reason"`
	RLS       bool      `json:"rls"`
	Ownership Ownership `json:"ownership"`
	Columns   []string  `json:"columns,omitempty"`
}

// Kind implements Record.
func (Table) Kind() string { return "table" }

// Ownership is the answer to "whose row is this?".
type Ownership struct {
	By     string `json:"by"`               // user, tenant, parent or nobody
	Column string `json:"column,omitempty"` // the column that leads to the owner
	Via    string `json:"via,omitempty"`    // the membership table or the parent
	Text   string `json:"text"`             // the same, for a person
}

// Outcome is the effect of an attempt, as a privileged observer saw it.
type Outcome string

// The outcomes of an attempt.
const (
	Allowed Outcome = "allowed"
	Denied  Outcome = "denied"
	Errored Outcome = "error"   // a policy or trigger raised an error that is no refusal
	Unknown Outcome = "unknown" // nothing happened, and no control shows that it could have
)

// Actor is who makes an attempt.
type Actor string

// The actors.
const (
	Owner    Actor = "owner"    // the user whose rows are tried; in a tenant, the one who has its highest role
	Member   Actor = "member"   // a fellow member of the owner's tenant
	Stranger Actor = "stranger" // a signed-in user with rows and a tenant of their own
	Anon     Actor = "anon"     // a visitor who is not signed in
)

// Outsider reports whether an actor has nothing to do with the owner.
func (a Actor) Outsider() bool { return a == Stranger || a == Anon }

// Attempt is the kind of thing that an actor tried.
type Attempt string

// The attempts that are one request, aimed at the owner's row as an app would send it.
const (
	TryRead      Attempt = "read"
	TryInsert    Attempt = "insert"
	TryUpdate    Attempt = "update"
	TryDelete    Attempt = "delete"
	TryJoin      Attempt = "join"
	TryCall      Attempt = "call"
	TryCallWrite Attempt = "call_write"
)

// The other attempts.
const (
	TryCreate          Attempt = "create"
	TryInState         Attempt = "in_state"
	TryInOwnState      Attempt = "in_own_state"
	TryReadCopy        Attempt = "read_copy"
	TryAsNewcomer      Attempt = "as_newcomer"
	TryAsFormerMember  Attempt = "as_former_member"
	TryAsInvitee       Attempt = "as_invitee"
	TryAsHeadElsewhere Attempt = "as_head_elsewhere"
	TryOtherToken      Attempt = "other_token"
	TryForgeClaim      Attempt = "forge_claim"
	TrySignUp          Attempt = "sign_up"
	TryGiveAway        Attempt = "give_away"
	TryAttach          Attempt = "attach"
	TryImpersonate     Attempt = "impersonate"
	TryTie             Attempt = "tie"
	TryMove            Attempt = "move"
	TryChangeOwn       Attempt = "change_own"
	TryAddOwn          Attempt = "add_own"
	TryDeleteOwn       Attempt = "delete_own"
	TryPromote         Attempt = "promote"
	TryDemote          Attempt = "demote"
	TryEject           Attempt = "eject"
	TryAdd             Attempt = "add"
	TrySeize           Attempt = "seize"
	TryRewrite         Attempt = "rewrite"
	TryLift            Attempt = "lift"
	TryBarred          Attempt = "barred"
	TryAsQualified     Attempt = "as_qualified"
	TrySetOff          Attempt = "set_off"
	TryUnseal          Attempt = "unseal"
	TryPastParent      Attempt = "past_parent"
	TrySignIn          Attempt = "sign_in"
	TrySpent           Attempt = "spent"
	TryAfterSteps      Attempt = "after_steps"
)

// Access is one attempt by one actor on the owner's rows.
type Access struct {
	Object  string   `json:"object"`
	Op      Op       `json:"op"`
	Actor   Actor    `json:"actor"`
	Role    string   `json:"role,omitempty"`   // the actor's role in the tenant
	Bucket  string   `json:"bucket,omitempty"` // of storage.objects
	Attempt Attempt  `json:"attempt"`
	State   string   `json:"state,omitempty"` // how the row differed from the one that attempts start with
	Outcome Outcome  `json:"outcome"`
	Columns []string `json:"columns,omitempty"` // those that were read or changed
	Detail  string   `json:"detail,omitempty"`
}

// Kind implements Record.
func (Access) Kind() string { return "access" }

// Plain reports whether an attempt is one ordinary request on the owner's row as it starts.
// One with the attempt TryInState is the same request with the row in the state that it names.
func (a Access) Plain() bool {
	return slices.Contains([]Attempt{"", TryRead, TryInsert, TryUpdate, TryDelete, TryJoin, TryCall, TryCallWrite}, a.Attempt)
}

// Untested is something about which the probe has no evidence.
type Untested struct {
	Object   string `json:"object"`
	Op       Op     `json:"op,omitempty"`
	Reason   string `json:"reason"`
	Accepted string `json:"accepted,omitempty"` // the reason that pgassay.toml gives
}

// Kind implements Record.
func (Untested) Kind() string { return "untested" }

// Rule names a kind of fault, in snake case.
type Rule string

// The rules that pgassay.toml treats apart from the others.
const (
	RuleFunctionWrites  Rule = "function_writes"
	RuleExposedColumn   Rule = "exposed_column"
	RuleUndeclared      Rule = "undeclared"
	RuleDeclaredRefused Rule = "declared_refused"
	RuleUntested        Rule = "untested" // stands for an Untested record in an acceptance
)

// RuleDoc explains a rule.
type RuleDoc struct {
	ID  Rule   `json:"id"`
	Doc string `json:"doc"`
	Fix string `json:"fix"`
}

// Kind implements Record.
func (RuleDoc) Kind() string { return "rule" }

// Reach says what somebody needs in order to use a fault.
type Reach string

// The reaches.
const (
	ByAPI Reach = "api" // HTTP requests are enough
	BySQL Reach = "sql" // it takes a direct connection, or a later change such as a wider select policy
)

// Request is one HTTP call to Supabase's API.
type Request struct {
	As      string            `json:"as"` // "anon", or the id of the user who is signed in
	Method  string            `json:"method"`
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

// FindingID names a finding across runs. A bucket is part of the name of storage.objects.
func FindingID(object, bucket string, op Op, actor Actor, rule Rule) string {
	if bucket != "" {
		object += "/" + bucket
	}
	return strings.Join([]string{object, string(op), string(actor), string(rule)}, ":")
}

// AdviceID names a piece of probe catalog's advice across runs. part is a column, key or policy of the object, if any.
func AdviceID(object string, rule Rule, part string) string {
	return strings.TrimSuffix(object+":"+string(rule)+":"+part, ":")
}

// ID names what is untested across runs.
func (u Untested) ID() string { return strings.TrimSuffix(u.Object+":"+string(u.Op), ":") }

// Severity ranks a finding.
type Severity string

// The severities.
const (
	Leak   Severity = "leak"
	Open   Severity = "open"
	Broken Severity = "broken"
	Advice Severity = "advice"
)

// Finding is something wrong with who can reach an object.
type Finding struct {
	ID       string    `json:"id"` // stable between runs
	Object   string    `json:"object"`
	Op       Op        `json:"op"`
	Then     Op        `json:"then,omitempty"` // what the actor could do next, when Op was only a first step
	Actor    Actor     `json:"actor"`
	Role     string    `json:"role,omitempty"`   // the actor's role in the tenant
	Bucket   string    `json:"bucket,omitempty"` // of storage.objects
	Severity Severity  `json:"severity"`
	Rule     Rule      `json:"rule"`
	Cause    string    `json:"cause,omitempty"` // shared by the findings that have one root
	Reach    Reach     `json:"reach,omitempty"`
	Message  string    `json:"message"`
	SQL      string    `json:"sql"`                // reproduces it in psql, and rolls back
	Request  []Request `json:"request,omitempty"`  // the calls that do it, when the API can reach it
	Remedy   string    `json:"remedy,omitempty"`   // what to do about it, in words
	Fix      string    `json:"fix,omitempty"`      // SQL that was seen to close it
	Columns  []string  `json:"columns,omitempty"`  // those that were read or changed
	Policies []string  `json:"policies,omitempty"` // the policies that allowed it
	Tables   []string  `json:"tables,omitempty"`   // the tables whose rows were reached
	File     string    `json:"file,omitempty"`     // the migration that holds the cause, from the project's folder
	Line     int       `json:"line,omitempty"`
	Excused  string    `json:"excused,omitempty"`  // the word by which it was taken as meant; the severity is then advice
	Accepted string    `json:"accepted,omitempty"` // the reason that pgassay.toml gives; the severity is then advice
}

// Kind implements Record.
func (Finding) Kind() string { return "finding" }
