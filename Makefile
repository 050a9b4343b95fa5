PREFIX ?= $(HOME)/.local
# Without paths in them, compiled packages serve every checkout, such as those that the tests make.
export GOFLAGS += -trimpath
EVAL_IDS := $(notdir $(wildcard scripts/evals/*))
# An eval of your own is a goal by the path of its folder: make ../my-eval AGENT=codex
OWN_EVALS := $(filter-out $(EVAL_IDS),$(foreach goal,$(MAKECMDGOALS),$(if $(wildcard $(goal)/score.sh),$(goal))))

# quote makes one shell word of its argument; flag gives the option only when it has a value.
quote = '$(subst ','\'',$(1))'
flag = $(if $(2),$(1) $(call quote,$(2)))
MATRIX_FLAGS = $(AGENT:%=--agent %) $(EXPERIMENTS:%=--experiment %) $(SSH:%=--ssh %) \
	$(call flag,--script,$(SCRIPT)) $(call flag,--model,$(MODEL)) $(call flag,--trials,$(TRIALS)) \
	$(call flag,--variant,$(VARIANT)) $(call flag,--jobs,$(JOBS)) $(call flag,--out,$(OUT)) $(call flag,--shard,$(SHARD)) \
	$(if $(RUN_FLAGS),-- $(RUN_FLAGS))

.PHONY: build help demo test selftest lint bench soak try-gate audit-variants try-agents requests judge-accuracy matrix rescore install dist clean $(EVAL_IDS)

build: ## build the seven tools into bin/
	@scripts/setup.sh --install build
	go build -o bin/ ./cmd/...

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "  %-16s%s\n", $$1, $$2 }'
	@printf '  %s AGENT=... [MODEL=...] [TRIALS=...]\n' $(EVAL_IDS) PATH/TO/YOUR/EVAL

demo: build ## install what is missing, and grade one right and one wrong solution
	@scripts/setup.sh --install core evals
	@scripts/demo.sh

test: build ## install what is missing, and run the Go tests and the evals' solutions
	@scripts/setup.sh --install core evals agents tests
	@scripts/setup.sh --install optional || true
	PGASSAY_BUILT=1 go test -count=1 -timeout 20m -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) ./...
	scripts/selftest.sh --quick $(EVAL_IDS) $(dir $(wildcard examples/*/score.sh))

selftest: build ## run the scripted solutions of every eval, or of EVALS
	@scripts/setup.sh --install core evals agents
	scripts/selftest.sh $(EVALS)

# golangci-lint's cache holds paths. Shared with another checkout, it reports that checkout's files and misses their nolint lines.
lint: ## run golangci-lint, ShellCheck and actionlint
	go vet ./...
	GOLANGCI_LINT_CACHE=$(call quote,$(CURDIR)/.cache/lint) golangci-lint run ./...
	shellcheck -x .ci/* scripts/pgassay $$(git ls-files '*.sh')
	actionlint examples/github-actions/*.yml
	.ci/lint-action

bench: build ## measure each tool against its baseline, or those that match BENCH
	@scripts/setup.sh --install core evals agents
	go test -run '^$$' -bench $(call quote,$(or $(BENCH),.)) -benchtime 1x -timeout 60m ./bench

soak: build ## score 16 runs at once and then 200 in a row
	scripts/soak.sh

try-gate: build ## try each change and each refactoring of examples/workroom alone against its declared access
	@scripts/setup.sh --install core
	PGASSAY_BUILT=1 go test -count=1 -v -run TestDeclaredAccessGatesAnApp ./test -every-change

audit-variants: build ## check the audit eval's verdicts on 50 variants drawn at random, or on VARIANTS of them
	@scripts/setup.sh --install core evals agents
	scripts/evals/audit-rls-before-launch/check-variants.sh $(or $(VARIANTS),50)

try-agents: build ## run the real agent CLIs against a scripted model on loopback
	scripts/try-agents.sh $(AGENT)

requests: ## send the HTTP requests of probe's findings to @supabase/lite, for the test schemas or those that match SAMPLES
	@scripts/setup.sh --install build core agents
	npm install --prefix .cache/lite --ignore-scripts --no-audit --no-fund --save-exact @supabase/lite@0.11.0 postgres@3
	go test -v -count=1 -timeout 30m -tags requests -run Requests ./internal/probe/findings \
		-lite $(call quote,$(CURDIR)/.cache/lite) $(call flag,-samples,$(abspath $(SAMPLES)))

judge-accuracy: build ## measure the judge that PGASSAY_JUDGE names on the labelled reports
	scripts/judge-accuracy.sh

.PHONY: $(OWN_EVALS)
$(EVAL_IDS) $(OWN_EVALS): build
	$(if $(AGENT)$(SCRIPT)$(EXPERIMENTS),,$(error $@ needs an AGENT or a SCRIPT or EXPERIMENTS: make $@ AGENT=codex TRIALS=3))
	scripts/matrix.sh $@ $(MATRIX_FLAGS)

matrix: build ## run EVALS by EXPERIMENTS by TRIALS into OUT, resuming where it stopped
	scripts/matrix.sh $(EVALS) $(MATRIX_FLAGS)

rescore: build ## apply today's rules to the runs in OUT; EVALS names evals of your own
	scripts/rescore.sh $(EVALS:%=--eval %) $(call flag,--jobs,$(JOBS)) $(call flag,,$(OUT))

install: build ## install under PREFIX
	@scripts/install.sh $(call quote,$(DESTDIR)$(PREFIX))

dist: build ## pack an npm package and an installable tarball into dist/
	@scripts/dist.sh

clean: ## remove what was built
	rm -rf bin dist
