# `make help` lists the targets. Written for GNU Make 3.81 and later.
BUILD ?= build
LOGS ?= $(BUILD)
PREFIX ?= /usr/local
CFLAGS ?= -O2 -Wall -Wextra
MPICC ?= mpicc
EMCC ?= emcc
WEB_CFLAGS ?= -O2 -msimd128 -Wall -Wextra
NODE ?= node
FUZZ_CC ?= clang
FUZZ_FLAGS ?= -max_total_time=60
ifneq ($(filter Windows_NT,$(OS))$(findstring mingw,$(CC)),)
EXE ?= .exe
LDLIBS ?= -lm
endif
LDLIBS ?= -lm -pthread $(if $(filter Linux,$(shell uname)),-ldl)
# A list of headers names its object through BUILD, so it holds however that folder is spelt.
DEPEND ?= $(if $(findstring tcc,$(CC)),-MD,-MMD -MP -MT $@ -MT '$$(BUILD)/$(@:$(BUILD)/%=%)')
export BUILD LOGS EXE RUNNER

VERSION = $(shell sed -n 's/^.define ABM_VERSION "\(.*\)"/\1/p' abm.h)
COMPILE = -I. $(CPPFLAGS) $(CFLAGS) $(if $(filter test/%,$<),$(TEST_CFLAGS)) $(DEPEND) -c $< -o $@
LINK = $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) -o $@ $(LDLIBS)
IN_PARALLEL = --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j2)
MAKE_AGAIN = $(MAKE)# under this name, `make -n` does not run the line
names = $(sort $(basename $(notdir $(wildcard $(1)))))
programs = $(patsubst %,$(BUILD)/$(1)/%$(EXE),$(call names,$(2)))
objects = $(patsubst %.c,$(BUILD)/obj/$(2)%.o,$(wildcard $(1)))

# $(call say,TEXT) before a command prints the text in its place. V=1 prints the command.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))$(filter -s,$(MAKEFLAGS))
say = $(if $(filter 1,$(V)),,@$(if $(SILENT),,echo '  $(1)';))

# A demo is demos/NAME.c, any further sources in demos/NAME/, and the library of demos/common/.
# A simulation is a demo that has a step. Only those run under MPI, or as pages.
NAMES := $(call names,demos/*.c)
SIMULATIONS := $(shell grep -l '\.step *=' demos/*.c)
DEMOS := $(NAMES:%=$(BUILD)/%$(EXE))
MPI_DEMOS := $(SIMULATIONS:demos/%.c=$(BUILD)/%-mpi$(EXE))
LIBRARY := $(BUILD)/obj/libdemo.a
PARTS := $(BUILD)/obj/libparts.a
MPI_COMMON := $(call objects,demos/common/abm.c demos/common/ranks.c,mpi/) $(LIBRARY)
MPI_IF_PRESENT = $(if $(shell command -v $(MPICC) 2>/dev/null),mpi)

# Set these on the command line to pick some: `make test TEST="places life"`.
TEST = $(filter-out test,$(call names,test/*.c test/*.sh))
SLOW = $(filter-out dieharder,$(call names,test/slow/*.sh))
BENCH = $(filter-out bench,$(call names,test/bench/*.sh))
FUZZ = $(call names,test/fuzz/*.c)

# A name that matches no file is kept, so that make reports it.
tests_named = $(or $(wildcard test/$(1).c test/$(1).sh),test/$(1)$(if $(suffix $(1)),,.c))
TEST_LOGS := $(patsubst %,$(LOGS)/%.log,$(foreach name,$(TEST),$(call tests_named,$(name))))
SLOW_LOGS := $(SLOW:%=$(LOGS)/test/slow/%.sh.log)
TOTAL = awk -v ci="$(CI)" -f test/total.awk

.PHONY: all run mpi web test slow bench report fuzz header embed install uninstall dist clean help
.PHONY: test-logs slow-logs bench-programs fuzz-runs FORCE
.SECONDARY:
.DELETE_ON_ERROR:
.SUFFIXES:

all: $(DEMOS) ## build every demo as build/NAME

run: $(BUILD)/traffic$(EXE) ## run the traffic simulation
	@$(RUNNER) $<

mpi: $(MPI_DEMOS) ## build the simulations as build/NAME-mpi, for mpiexec

web: ## build each simulation, and any in MODELS=FILE.c, as a page in build/web/; needs emscripten
	@command -v $(EMCC) >/dev/null || { echo 'make web needs emcc (Debian: emscripten)' >&2; exit 1; }
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/web/index.html

test: ## build and run the tests; TEST=NAME picks some
	@$(MAKE) $(IN_PARALLEL) -s test-logs
	@$(TOTAL) $(TEST_LOGS)

slow: ## run the tests that need time or other tools; SLOW=NAME picks some
	@$(MAKE) $(IN_PARALLEL) -s slow-logs
	@$(TOTAL) $(SLOW_LOGS)

bench: ## run the benchmarks, one at a time; BENCH=NAME picks some
	@$(MAKE) $(IN_PARALLEL) -s bench-programs
	@for name in $(BENCH); do echo "== $$name"; sh test/bench/$$name.sh || exit; done

report: ## check and time every device, within eight minutes, and write build/report.md
	@MAKE="$(MAKE_AGAIN)" CC="$(CC)" sh test/report/report.sh

fuzz: ## fuzz each parser for a minute, with clang; FUZZ=NAME picks some
	@$(MAKE) $(IN_PARALLEL) -s fuzz-runs BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) \
		CFLAGS="-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"

header: ## refresh the copy of kernels/abm/ that abm.h carries
	@mkdir -p $(BUILD)
	awk -f kernels/abm/pack.awk abm.h abm.h >$(BUILD)/abm.h.new && cat $(BUILD)/abm.h.new >abm.h

embed: ## write the kernels, and any in KERNELS=FILE, as C in build/abm_sources.h
	@mkdir -p $(BUILD)
	sh kernels/embed.sh kernels/*.cl $(KERNELS) >$(BUILD)/abm_sources.h

ROOT = $(DESTDIR)$(PREFIX)
INSTALLED := $(filter-out template,$(NAMES))
DEMO_HEADERS := $(patsubst %,demos/common/%.h,agents band canvas csv demo file flag graph text)
INSTALLED_FOLDERS := include/abm/demos/common include/abm/demos include/abm share/abm/kernels share/abm

# $(call pkg_config,NAME,LINES) installs NAME.pc. In it, a space in a path needs a backslash.
pkg_config = printf '%s\n' "prefix=$$(printf '%s\n' "$(PREFIX)" | sed 's/ /\\ /g')" \
	'kerneldir=$${prefix}/share/abm/kernels' '' 'Name: $(1)' 'Version: $(VERSION)' $(2) \
	>$(BUILD)/$(1).pc && install -m 644 $(BUILD)/$(1).pc "$(ROOT)/share/pkgconfig"
ABM_PC = 'Description: Agent-based and lattice simulation in one header' \
	'Cflags: -I$${prefix}/include -DABM_KERNEL_DIR=\"$${kerneldir}\"' 'Libs: $(strip $(LDLIBS))'
DEMO_PC = 'Description: abm.h compiled, with flags, pictures, checkpoints and sweeps' \
	'Requires: abm' 'Cflags: -I$${prefix}/include/abm -I$${prefix}/share/abm' \
	'Libs: -L$${prefix}/lib -labm-demo'

install: all ## install abm.h, the kernels, the demos' library and the demos, as abm-NAME, under PREFIX
	for folder in bin lib share/pkgconfig $(INSTALLED_FOLDERS); do \
		install -d "$(ROOT)/$$folder" || exit; done
	install -m 644 abm.h "$(ROOT)/include"
	install -m 644 $(DEMO_HEADERS) "$(ROOT)/include/abm/demos/common"
	install -m 644 $(LIBRARY) "$(ROOT)/lib/libabm-demo.a"
	install -m 644 demos/template.c "$(ROOT)/share/abm"
	install -m 644 kernels/*.cl "$(ROOT)/share/abm/kernels"
	install -m 755 kernels/embed.sh "$(ROOT)/bin/abm-embed"
	for name in $(INSTALLED); do \
		install -m 755 $(BUILD)/$$name$(EXE) "$(ROOT)/bin/abm-$$name$(EXE)" || exit; done
	$(call say,write abm.pc) $(call pkg_config,abm,$(ABM_PC))
	$(call say,write abm-demo.pc) $(call pkg_config,abm-demo,$(DEMO_PC))

uninstall: ## remove what install put under PREFIX
	for file in include/abm.h $(DEMO_HEADERS:%=include/abm/%) lib/libabm-demo.a \
		bin/abm-embed $(INSTALLED:%=bin/abm-%$(EXE)) share/pkgconfig/abm.pc \
		share/pkgconfig/abm-demo.pc $(addprefix share/abm/,template.c $(wildcard kernels/*.cl)); do \
		rm -f "$(ROOT)/$$file" || exit; done
	for folder in $(INSTALLED_FOLDERS); do rmdir "$(ROOT)/$$folder" 2>/dev/null || :; done

DIST = abm-$(VERSION)

dist: ## pack the source as build/abm-VERSION.tar.gz
	rm -rf $(BUILD)/$(DIST) && mkdir -p $(BUILD)/$(DIST)
	cp -R abm.h kernels demos test Makefile $(wildcard README.md .ci .clang-*) $(BUILD)/$(DIST)
	cd $(BUILD) && tar --exclude=__pycache__ -czf $(DIST).tar.gz $(DIST) && rm -rf $(DIST)

clean: ## delete the build folder
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "%-10s %s\n", $$1, $$2 }'
	@echo 'Add V=1 to see each command in full.'

# Compiling and linking

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call say,cc   $<) $(CC) $(COMPILE)

$(BUILD)/obj/mpi/%.o: %.c
	@mkdir -p $(@D)
	$(call say,mpi  $<) $(MPICC) -DABM_MPI $(COMPILE)

# Tests take what they need of the demos' own folders from $(PARTS).
$(LIBRARY): $(call objects,demos/common/*.c)
$(PARTS): $(call objects,$(NAMES:%=demos/%/*.c))
$(LIBRARY) $(PARTS):
	@rm -f $@
	$(call say,ar   $@) $(AR) rcs $@ $^

$(foreach name,$(NAMES),$(eval \
	$(BUILD)/$(name)$(EXE) $(BUILD)/$(name)-mpi$(EXE): $(call objects,demos/$(name)/*.c)))

$(DEMOS): $(BUILD)/%$(EXE): $(BUILD)/obj/demos/%.o $(LIBRARY)
	$(call say,link $@) $(CC) $(LINK)

$(MPI_DEMOS): $(BUILD)/%-mpi$(EXE): $(BUILD)/obj/demos/%.o $(MPI_COMMON)
	$(call say,link $@) $(MPICC) $(LINK)

# test/FOLDER/NAME.c becomes build/test/FOLDER/NAME.
TEST_PROGRAMS := $(call programs,test,test/*.c)
SLOW_PROGRAMS := $(call programs,test/slow,test/slow/*.c)
BENCH_PROGRAMS := $(call programs,test/bench,test/bench/*.c)
REPORT_PROGRAMS := $(call programs,test/report,test/report/*.c)
FUZZ_PROGRAMS := $(call programs,test/fuzz,test/fuzz/*.c)

$(TEST_PROGRAMS) $(SLOW_PROGRAMS) $(BENCH_PROGRAMS) $(REPORT_PROGRAMS) $(FUZZ_PROGRAMS): \
$(BUILD)/%$(EXE): $(BUILD)/obj/%.o $(PARTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link $@) $(CC) $(LINK) $(if $(filter $@,$(FUZZ_PROGRAMS)),-fsanitize=fuzzer)

# Pages. demos/web/ takes the place of the command line.

PAGE_SOURCES := $(SIMULATIONS) $(MODELS)
PAGES := $(basename $(notdir $(PAGE_SOURCES)))
WASM := $(BUILD)/obj/wasm
WASM_LIBRARY := $(filter-out %/command.o,$(call objects,demos/common/*.c demos/web/*.c,wasm/))
WASM_COMPILE = -I. $(CPPFLAGS) $(WEB_CFLAGS) -MMD -MP -c $< -o $@
# A higher -O for the link takes ten times as long, and gains little.
WASM_LINK = -O1 -sMODULARIZE -sEXPORT_NAME=makeModel -sENVIRONMENT=worker,node \
	-sEXPORTED_RUNTIME_METHODS=ccall,FS -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=8MB \
	-sNODEJS_CATCH_EXIT=0 -sNODEJS_CATCH_REJECTION=0
# Debian's emcc needs to be shown Debian's modules for Node.
WITH_NODE = NODE_PATH="$${NODE_PATH:+$$NODE_PATH:}/usr/share/nodejs"

$(WASM)/%.o: %.c
	@mkdir -p $(@D)
	$(call say,emcc $<) $(EMCC) $(WASM_COMPILE)

# $(call page_rules,NAME,SOURCE)
define page_rules
$(WASM)/models/$(1).o: $(2)
$(WASM)/models/$(1).js: $(call objects,$(if $(filter demos/%,$(2)),demos/$(1)/*.c),wasm/)
endef
$(foreach source,$(PAGE_SOURCES),$(eval $(call page_rules,$(basename $(notdir $(source))),$(source))))

$(PAGES:%=$(WASM)/models/%.o):
	@mkdir -p $(@D)
	$(call say,emcc $<) $(EMCC) $(WASM_COMPILE)

$(WASM)/models/%.js: $(WASM)/models/%.o $(WASM_LIBRARY)
	$(call say,link $@) $(WITH_NODE) $(EMCC) $(WASM_LINK) $^ -o $@

$(BUILD)/web/%.html: $(WASM)/models/%.js $(wildcard demos/web/*.js demos/web/*.html demos/web/*.css)
	@mkdir -p $(@D)
	$(call say,page $@) $(NODE) demos/web/pack.js page $< $@

$(BUILD)/web/index.html: $(PAGES:%=$(BUILD)/web/%.html) $(PAGES:%=$(WASM)/models/%.js) FORCE
	$(call say,page $@) $(NODE) demos/web/pack.js index $@ $(PAGES:%=$(WASM)/models/%.js)

# Running tests. A test's own .cl file is found where the compiler found it.

test slow bench report fuzz: export ABM_KERNEL_PATH = $(CURDIR)/kernels

test-logs: $(TEST_LOGS)
slow-logs: $(SLOW_LOGS)
$(SLOW_LOGS): $(SLOW_PROGRAMS) $(MPI_IF_PRESENT)
$(LOGS)/test/slow/gpu_compilers.sh.log: $(BUILD)/test/rows$(EXE)
$(LOGS)/test/slow/report.sh.log: $(REPORT_PROGRAMS) $(BUILD)/test/cost$(EXE)
bench-programs: $(DEMOS) $(BENCH_PROGRAMS) $(MPI_IF_PRESENT)
fuzz-runs: $(FUZZ:%=$(BUILD)/test/fuzz/%.log)

# To compile sooner, the tests' own rules get only this processor's widest vectors. The runtime, the
# demos and same_bits have every width, and with `make test WIDTHS=` so has everything.
WIDTHS ?= $(if $(RUNNER),,$(addprefix -DABM_ONLY_VECTOR=,$(filter-out 0,$(WIDEST))))
$(filter-out %/same_bits.o,$(call objects,test/*.c)): TEST_CFLAGS += $(WIDTHS)

# 1 for AVX2, 2 for AVX-512, or else 0. The compiler is asked once, when a test first needs it.
WIDEST = $(if $(KNOWN_WIDEST),,$(eval KNOWN_WIDEST := $(ASK_WIDEST)))$(KNOWN_WIDEST)
ASK_WIDEST = $(shell $(CC) -march=native -dM -E - </dev/null 2>/dev/null | \
	awk '/__AVX2__|__AVX512VL__/ { n++ } END { print n + 0 }')

# A test that ends without its tally has crashed, and counts as one failure.
LOG = >$@ 2>&1 </dev/null && grep -q '^tally ' $@ || grep -q '^tally [0-9]* [1-9]' $@ || \
	printf 'FAIL %s ended early\ntally 0 1 0\n' $< >>$@

$(LOGS)/test/%.sh.log: test/%.sh $(DEMOS) FORCE
	@mkdir -p $(@D)
	@sh $< $(LOG)

$(LOGS)/test/%.c.log: $(BUILD)/test/%$(EXE) FORCE
	@mkdir -p $(@D)
	@$(RUNNER) $< $(LOG)

# What a fuzzer finds goes in its folder under build/; test/fuzz/NAME/ holds only seeds.
$(BUILD)/test/fuzz/%.log: $(BUILD)/test/fuzz/%$(EXE) FORCE
	@mkdir -p $(@D)/$*.corpus
	@$< $(FUZZ_FLAGS) -artifact_prefix=$(@D)/$*- $(addprefix -dict=,$(wildcard test/fuzz/$*.dict)) \
		$(@D)/$*.corpus $(wildcard test/fuzz/$*/) >$@ 2>&1 || { tail -n 60 $@; exit 1; }
	@echo "$*: $$(tail -n 1 $@)"

-include $(wildcard $(addprefix $(BUILD)/obj/,*/*.d */*/*.d */*/*/*.d))
