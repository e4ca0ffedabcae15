.PHONY: lint lint-tools format always

SOURCE_DIRECTORIES := $(wildcard runtime jit stdlib-profile cli integrations test docs)
sources_named = $(sort $(shell find $(SOURCE_DIRECTORIES) scripts .ci -type f -name '$(1)'))
# The programs with planted faults are written as a user might write them.
C_FILES = $(filter-out test/native/programs/%,$(call sources_named,*.[ch]) $(call sources_named,*.cpp))

# clang-tidy needs the headers of the platform that a file is for, so these are checked for format only.
OTHER_PLATFORMS := darwin win arm64 arm64-linux
NOT_TIDIED := %.h $(foreach platform,$(OTHER_PLATFORMS),%-$(platform).c %_$(platform).c)
TIDY_FLAGS = $(ALL_CPPFLAGS) $(if $(LLVM_INCLUDE),-isystem $(LLVM_INCLUDE)) \
    $(if $(filter %.cpp,$*),-std=c++17,-std=c11) $(WARNINGS)

lint-tools:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test lint

lint:
	@$(DEPENDENCIES) check $(BUILD_GROUPS) test lint
	@$(MAKE) --keep-going --output-sync $(addprefix lint/,$(C_FILES))
	shellcheck $(call sources_named,*.sh) .ci/run
	pyflakes3 $(call sources_named,*.py)
	@echo 'lint: no findings'

# A file that needs flags of its own gets them as its object does: `lint/FILE: ALL_CPPFLAGS += ...`.
# clang-tidy counts even the warnings that it hides in system headers, so it is heard only when it fails.
lint/%: % always
	$(CLANG_FORMAT) --dry-run --Werror $<
	$(if $(filter-out $(NOT_TIDIED),$<),findings=$$($(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) 2>&1) \
	    || { printf '%s\n' "$$findings"; exit 1; })

format:
	$(CLANG_FORMAT) -i $(C_FILES)
