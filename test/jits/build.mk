ifeq ($(SYSTEM),linux)
.PHONY: test-jits
JITS_TEST := $(BUILD)/test/jits
C_TESTS += $(JITS_TEST)/readers
TEST_FIXTURES += $(JITS_TEST)/torn.so

$(JITS_TEST)/readers: $(call objects,test/jits/readers.c test/support/check-main.c) $(LIBRARY_OBJECTS)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CHECK_LIBS) $(LIBRARY_LIBS) -o $@

$(JITS_TEST)/torn.so: test/jits/torn.c $(BUILD)/settings
	$(call step,CC,$@)
	$(CC) -D_GNU_SOURCE $(WARNINGS) -O2 -shared -fPIC $< -o $@

# The Julias to test, with colons between them. By default they are installed from conda-forge.
INSTALLED_JULIAS := $(foreach version,1.10 1.12,$(abspath $(BUILD))/julia-$(version)/bin/julia)
JULIAS ?= $(subst julia /,julia:/,$(INSTALLED_JULIAS))

$(INSTALLED_JULIAS): $(abspath $(BUILD))/julia-%/bin/julia:
	@command -v micromamba >/dev/null || \
	    { echo 'Install micromamba, or give the paths of Julias as JULIAS=PATH:PATH' >&2; exit 1; }
	@echo 'Installing Julia $* from conda-forge'
	micromamba create --yes --quiet --prefix '$(abspath $(BUILD))/julia-$*' --channel conda-forge julia=$* >/dev/null

test-jits:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test jits
	@$(MAKE) all $(TEST_FIXTURES) $(subst :, ,$(JULIAS))
	LAPSE_JULIAS='$(JULIAS)' $(RUN_TESTS) $(addprefix --module=jits.,real_julia other_runtimes names_of_julia) \
	    $(addprefix --module=docs.test_examples.Examples.test_,README_md docs_julia_md) $(TEST_FLAGS)
endif
