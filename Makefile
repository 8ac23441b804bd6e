# `make help` lists the targets. Written for GNU Make 3.81 and later.
BUILD ?= build
CFLAGS ?= -O2 -Wall -Wextra
LDLIBS ?= -lm -pthread
ifeq ($(OS),Windows_NT)
EXE ?= .exe
endif
export BUILD EXE RUNNER

COMPILE = $(CC) -I. $(CPPFLAGS) $(CFLAGS) -MMD -MP
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# A demo is demos/NAME.c, with any further sources in demos/NAME/. The rest is one library.
MAINS := $(wildcard demos/*.c)
DEMOS := $(MAINS:demos/%.c=$(BUILD)/%$(EXE))
LIBRARY := $(BUILD)/obj/libdemo.a
TESTS := $(basename $(notdir $(wildcard test/*.c)))
SCRIPTS := $(filter-out test,$(basename $(notdir $(wildcard test/*.sh))))
LOGS := $(TESTS:%=$(BUILD)/test/%.log) $(SCRIPTS:%=$(BUILD)/test/%.sh.log)

.PHONY: all run test logs clean help FORCE
.SECONDARY:

all: $(DEMOS) ## build every demo as build/NAME

run: $(BUILD)/traffic$(EXE) ## run the traffic simulation
	$(RUNNER) $<

test: ## build and run the tests
	@$(MAKE) --no-print-directory -s $(if $(findstring -j,$(MAKEFLAGS)),,-j2) logs
	@awk -v ci="$(CI)" -f test/total.awk $(LOGS)

clean: ## delete the build folder
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "%-10s %s\n", $$1, $$2 }'

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(LIBRARY): $(call objects,$(wildcard demos/*/*.c))
	@rm -f $@
	$(AR) rcs $@ $^

$(DEMOS): $(BUILD)/%$(EXE): $(BUILD)/obj/demos/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ $(LDLIBS)

$(TESTS:%=$(BUILD)/test/%$(EXE)): $(BUILD)/test/%$(EXE): $(BUILD)/obj/test/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ $(LDLIBS)

logs: $(LOGS)

# A test that ends without its tally has crashed, and counts as one failure.
LOG = >$@ 2>&1 </dev/null || grep -q '^tally [0-9]* [1-9]' $@ || \
	printf 'FAIL %s ended early\ntally 0 1 0\n' $< >>$@
$(LOGS): export ABM_KERNEL_PATH = kernels

$(BUILD)/test/%.sh.log: test/%.sh $(DEMOS) FORCE
	@mkdir -p $(@D)
	@sh $< $(LOG)

$(BUILD)/test/%.log: $(BUILD)/test/%$(EXE) FORCE
	@$(RUNNER) $< $(LOG)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
