# make [all]      the library, tools and man pages, under $(BUILD)
# make check      the tests
# make lint       clang-format, clang-tidy, shellcheck and mandoc
# make install    under $(DESTDIR)$(PREFIX); make uninstall removes the same files
# make dist       a tarball of the last commit; scripts/make-deb gives Debian packages
# trreport-mpi is built if there is an MPI compiler: MPICC names another, and MPICC= none.
# STRICT=1 makes warnings errors; SANITIZE=address,undefined (with another BUILD) adds sanitizers.

PREFIX ?= /usr/local
# Not every shell expands the ~ of PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
MPICC ?= $(shell command -v mpicc)

VERSION := $(shell sed -n 's/^.define TRF_VERSION "\(.*\)"/\1/p' include/tracefmt.h)
SONAME := libtracefmt.so.0

PACKAGES := zlib libxxhash otf2 gsl yajl libxml-2.0
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -lm -pthread

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(STRICT),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude $(PACKAGE_FLAGS) $(CPPFLAGS)
COMPILER = $(CC)
COMPILE = $(COMPILER) $(LANGUAGE) $(WARNINGS) $(SANITIZERS) -pthread -MMD -MP $(CFLAGS)
LINK = $(COMPILER) $(SANITIZERS) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBRARY_OBJECTS := $(call objects,$(sort $(shell find libtracefmt -name '*.c')))
COMMON_OBJECTS := $(call objects,$(wildcard tools/common/*.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
HARNESS_OBJECTS := $(call objects,tests/fuzz/harness.c tests/fuzz/jobs.c)
available = $(if $(MPICC),$(wildcard $(1)),$(filter-out $(wildcard */*-mpi.*),$(wildcard $(1))))
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(call available,tools/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/programs/*.c))
PAGES := $(patsubst man/%.scd,$(BUILD)/man/%,$(call available,man/*.scd))
COMMON := $(BUILD)/obj/tools/common.a
STATIC := $(BUILD)/lib/libtracefmt.a
SHARED := $(BUILD)/lib/$(SONAME)
COMPLETION := $(BUILD)/completion/tracefmt

.PHONY: all test-programs check lint format install uninstall dist clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS) $(STATIC) $(SHARED) $(PAGES) $(COMPLETION)

$(BUILD)/obj/libtracefmt/%.o: OWN_FLAGS := -Ilibtracefmt -fPIC -fvisibility=hidden
$(BUILD)/obj/tools/%.o: OWN_FLAGS := -Itools
$(BUILD)/obj/tests/%.o: OWN_FLAGS := -Ilibtracefmt -Itests
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(OWN_FLAGS) -c $< -o $@

$(COMMON): $(COMMON_OBJECTS)
$(STATIC): $(LIBRARY_OBJECTS)
$(COMMON) $(STATIC):
	@mkdir -p $(@D)
	rm -f $@
	$(AR) qcs $@ $^

$(SHARED): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--exclude-libs,ALL $^ $(LIBS) -o $@
	ln -sf $(SONAME) $(@D)/libtracefmt.so

# The tools carry the library, so they run from anywhere and load only what they use.
$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(COMMON) $(STATIC)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

# Each MPI's wrapper is told to call the compiler that builds the rest.
$(BUILD)/bin/trreport-mpi $(BUILD)/obj/tools/trreport-mpi.o: private COMPILER = \
	MPICH_CC="$(CC)" OMPI_CC="$(CC)" I_MPI_CC="$(CC)" $(MPICC)
$(BUILD)/tidy/tools/trreport-mpi: private LANGUAGE += \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT_OBJECTS) $(STATIC)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(STATIC) $(LIBS) -lcmocka -o $@

$(BUILD)/tests/unit/fuzz_findings: $(HARNESS_OBJECTS)

# Needs CC=clang; see docs/testing.md.
$(BUILD)/tests/fuzz/fuzzer: $(call objects,$(wildcard tests/fuzz/*.c)) $(STATIC)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

# A line "@include NAME" stands for man/parts/NAME.scd, and "@example NAME" for examples/NAME.c.
$(BUILD)/man/%: man/%.scd $(wildcard man/parts/*.scd examples/*.c)
	@mkdir -p $(@D)
	sed -E -e 's|^@include ([a-z-]+)$$|cat man/parts/\1.scd|e' \
		-e 's|^@example (\w+)$$|sed "s/[\\]/\&\&/g" examples/\1.c|e' $< | scdoc > $@

$(COMPLETION): tools/completion.bash $(TOOLS)
	@mkdir -p $(@D)
	sed 's|@TOOLS@|$(notdir $(TOOLS))|' $< > $@

test-programs: $(TEST_PROGRAMS)

check: all test-programs
	@tests/run $(BUILD)

C_FILES = $(shell find examples include libtracefmt tools tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^.!/usr/bin/env ba(sh|ts)|^. shellcheck shell=' .ci scripts tests tools)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) -Ilibtracefmt -Itools -Itests 2> /dev/null
	@touch $@

lint: $(PAGES) $(TIDY_STAMPS)
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)
	$(if $(PAGES),mandoc -T lint -W error $(PAGES))

format:
	clang-format -i $(C_FILES)

# A program finds the shared library outside the system's folders without LD_LIBRARY_PATH.
RPATH = $(if $(filter /usr,$(PREFIX)),, -Wl$(COMMA)-rpath$(COMMA)$${libdir})
COMMA := ,
COMPLETIONS = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
page_path = "$(DESTDIR)$(PREFIX)/share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))"

install: all
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path))
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(TOOLS)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" include/tracefmt.h
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(STATIC) $(SHARED)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libtracefmt.so"
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; /^[a-z]*=/s| |\\ |g' \
		-e 's|@VERSION@|$(VERSION)|; s|@RPATH@|$(RPATH)|; s|@LIBS@|$(strip $(LIBS))|' \
		tracefmt.pc.in > "$(DESTDIR)$(LIBDIR)/pkgconfig/tracefmt.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/tracefmt.pc"
	install -D -m 644 -t "$(COMPLETIONS)" $(COMPLETION)
	$(foreach tool,$(notdir $(TOOLS)),ln -sf tracefmt "$(COMPLETIONS)/$(tool)" &&) true
	$(foreach page,$(PAGES),install -D -m 644 $(page) $(call page_path,$(page)) &&) true

uninstall:
	rm -f $(patsubst tools/%.c,"$(DESTDIR)$(PREFIX)/bin/%",$(wildcard tools/*.c))
	rm -f "$(COMPLETIONS)/tracefmt" $(patsubst tools/%.c,"$(COMPLETIONS)/%",$(wildcard tools/*.c))
	rm -f "$(DESTDIR)$(PREFIX)/include/tracefmt.h" "$(DESTDIR)$(LIBDIR)/pkgconfig/tracefmt.pc"
	rm -f $(patsubst %,"$(DESTDIR)$(LIBDIR)/%",libtracefmt.a libtracefmt.so $(SONAME))
	rm -f $(foreach page,$(basename $(wildcard man/*.scd)),$(call page_path,$(page)))

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tracefmt-$(VERSION)/ -o $(BUILD)/tracefmt-$(VERSION).tar.gz HEAD
	@echo $(BUILD)/tracefmt-$(VERSION).tar.gz

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2> /dev/null)
