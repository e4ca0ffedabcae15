.PHONY: build-darwin darwin-programs

DARWIN := $(BUILD)/darwin
ZIG ?= $(or $(shell command -v zig),$(DARWIN)/tools/bin/zig)
DARWIN_STUBS := z gc edit utf8proc jansson

# zig has Apple's headers, and a description of libSystem to link with.
darwin_make = ZIG_GLOBAL_CACHE_DIR='$(abspath $(DARWIN))/cache' ZIG_LOCAL_CACHE_DIR='$(abspath $(DARWIN))/cache' \
    $(MAKE) OS=Darwin CPU=$(1) BUILD=$(BUILD)/darwin/$(1) OPTIMIZE=-O0 \
    CC='$(ZIG) cc -target $(2)-macos.11.0 -fno-sanitize=undefined' CXX='$(ZIG) c++ -target $(2)-macos.11.0' \
    CPPFLAGS='-isystem $(DARWIN)/include' LDFLAGS=-L$(BUILD)/darwin/$(1)/stubs

build-darwin:
	@$(DEPENDENCIES) install build llvm
	@$(MAKE) $(ZIG) $(DARWIN)/include
	+@$(call darwin_make,arm64,aarch64) darwin-programs
	+@$(call darwin_make,x86_64,x86_64) darwin-programs
	@echo 'macOS: compiled and linked for arm64 and x86-64; nothing was run'

$(DARWIN)/tools/bin/zig:
	@command -v micromamba >/dev/null || { echo 'build-darwin needs zig, or micromamba to get it with.' >&2; exit 1; }
	@echo 'Installing zig from conda-forge in $(DARWIN)/tools'
	micromamba create --yes --quiet --prefix '$(abspath $(DARWIN))/tools' --channel conda-forge 'zig=0.15'

# These headers are the same on every system.
$(DARWIN)/include:
	mkdir -p $@
	ln -s $(addprefix /usr/include/,gc histedit.h jansson.h jansson_config.h utf8proc.h) $@

# The rest is for the second make. Stubs with the names of Linux's libraries let the link find what is missing.
darwin-programs: $(DARWIN_STUBS:%=$(BUILD)/stubs/lib%.dylib) $(SHIM_OBJECTS) every-object $(HOST_OBJECTS)
	@$(MAKE) $(BUILD)/lib/liblapse.dylib $(HOST) $(BUILD)/bin/lapse-linked

$(BUILD)/stubs/lib%.dylib:
	$(call step,STUB,$@)
	nm -D --defined-only --without-symbol-versions $$(cc -print-file-name=lib$*.so) \
	    | awk '$$2 == "T" { print "void " $$3 "(void) {}" }' > $(@:.dylib=.c)
	$(CC) -w -shared $(@:.dylib=.c) -o $@

# Apple's compiler has this variable in its own library, and zig does not.
$(BUILD)/stubs/model.c:
	echo 'int __cpu_model[4];' > $@

$(BUILD)/bin/lapse-linked: $(BUILD)/stubs/model.c $(CLI_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/lib/liblapse.dylib
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CLI_LIBS) $(RUNTIME_LIBS) -o $@
