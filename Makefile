# make              builds build/bin/lapse and build/lib/liblapse.{a,so}; installs nothing
# make demo         installs missing packages, builds, and profiles an example
# make testall      installs missing packages, builds, and runs every quick test
# make install      installs under PREFIX (/usr/local), staged in DESTDIR; `make uninstall` undoes it
# make dist         builds the source archive of the last commit
# make deb          installs missing packages, and builds the Debian package
# make help         lists these targets; test/README.md has those for tests and benchmarks
# make lint         checks format and style; `make lint/cli/main.c` checks one file
# make format       formats all C and C++
# make clean        removes the build directory

include Make.inc

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo help clean

MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(JOBS)
endif
ifneq ($(V),1)
.SILENT:
endif

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
# Starts a recipe: names the step, unless `make -s` was asked for, and makes the target's directory.
step = @$(if $(findstring s,$(firstword $(MAKEFLAGS))),,printf '  %-5s %s\n' $(1) $(2);) mkdir -p $(@D)
# Packages may change what Make.inc finds, so a target that installs them builds in a second make.
DEPENDENCIES = CC='$(CC)' CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' PYTHON='$(PYTHON)' LLVM_CONFIG='$(LLVM_CONFIG)' \
    CLANG_FORMAT='$(CLANG_FORMAT)' CLANG_TIDY='$(CLANG_TIDY)' sh scripts/dependencies.sh
BUILD_GROUPS := $(if $(filter linux,$(SYSTEM)),build $(if $(filter 1,$(USE_LLVM)),llvm))

# Each directory's build.mk adds to these.
LIBRARY_SOURCES :=
LIBRARY_LIBS :=
# The part of the library that takes and stores samples, which the sampler's tests link alone.
SAMPLER_SOURCES :=
SAMPLER_LIBS :=
# The part of that which may run in the sampling handler, or while a thread is suspended. A test reads these
# objects' undefined symbols.
HANDLER_SOURCES :=
RUNTIME_SOURCES :=
RUNTIME_LIBS :=
PRODUCTS :=
C_TESTS :=
TEST_FIXTURES :=
include $(wildcard runtime/*/build.mk) jit/build.mk stdlib-profile/build.mk stdlib-profile/module/build.mk

SAMPLER_SOURCES += $(HANDLER_SOURCES)
LIBRARY_SOURCES += $(SAMPLER_SOURCES)
LIBRARY_LIBS += $(SAMPLER_LIBS)
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
include cli/build.mk $(wildcard integrations/*/build.mk test/*/build.mk) test/build.mk scripts/lint.mk
include scripts/install.mk scripts/package.mk

all: $(BUILD)/settings $(BUILD)/lib/liblapse.a $(BUILD)/lib/liblapse$(LIBRARY_ENDING) $(PRODUCTS)

demo:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) $(LUA_GROUP)
	@$(MAKE) all
	@printf '\n$$ %s\n' '$(LAPSE) profile docs/examples/orders.jl'
	@$(LAPSE) profile docs/examples/orders.jl
	@$(MAKE) demo-lua

help:
	@sed -n 's/^# \(make\)/\1/p' Makefile

clean:
	$(RM) -r $(BUILD)

# Everything compiled depends on this record, so other settings are checked first and rebuild it all.
SETTINGS := $(strip $(VERSION) $(CC) $(CXX) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(CXXFLAGS) $(LDFLAGS) \
    USE_LLVM=$(USE_LLVM) $(LLVM_INCLUDE))
ifneq ($(SETTINGS),$(file <$(BUILD)/settings))
.PHONY: $(BUILD)/settings
endif
$(BUILD)/settings: export RECORD := $(SETTINGS)
$(BUILD)/settings:
	@$(DEPENDENCIES) check $(BUILD_GROUPS)
	@mkdir -p $(@D)
	@printf '%s\n' "$$RECORD" > $@

$(SHIM): $(BUILD)/settings

# A program of this build finds the shim even when it is copied elsewhere. What is installed has no such path,
# since whoever made that directory again could have their code run. A sanitizer calls dlopen from its own
# library, where only the older kind of run path applies.
$(LAPSE) $(C_TESTS): private ALL_LDFLAGS += $(if $(SHIM),-Xlinker -rpath -Xlinker '$(abspath $(BUILD))/lib') \
    $(if $(SANITIZE),-Xlinker --disable-new-dtags)

$(LIBRARY_OBJECTS): ALL_CFLAGS += $(LIBRARY_CFLAGS)
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += $(HANDLER_CFLAGS)

$(BUILD)/obj/%.o: %.c $(BUILD)/settings
	$(call step,CC,$<)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S $(BUILD)/settings
	$(call step,AS,$<)
	$(CC) $(ALL_CPPFLAGS) $(CODE_FLAGS) -MMD -MP -c $< -o $@

# One object, in which only the public names are left to clash with a host's.
$(BUILD)/obj/liblapse.o: $(LIBRARY_OBJECTS)
	$(call step,LINK,$@)
	$(CC) -r -nostdlib $^ -o $@
	$(call localize,$@)

$(BUILD)/lib/liblapse.a: $(BUILD)/obj/liblapse.o
	$(call step,AR,$@)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/lib/liblapse$(LIBRARY_ENDING): $(LIBRARY_OBJECTS)
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) $(SHARED_LIBRARY_FLAGS) $^ $(LIBRARY_LIBS) -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
