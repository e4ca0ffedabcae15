# Homebrew has the libraries: brew install llvm@19 bdw-gc jansson utf8proc make
HOMEBREW := $(shell brew --prefix 2>/dev/null)
LLVM_CONFIG_darwin := $(firstword $(wildcard $(foreach name,llvm@19 llvm,$(HOMEBREW)/opt/$(name)/bin/llvm-config)))

LIBRARY_ENDING := .dylib
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden
SHARED_LIBRARY_FLAGS := -Wl,-install_name,@rpath/liblapse.dylib
# Stacks are walked by their frame records. Arithmetic is rounded as it is written.
SYSTEM_CPPFLAGS := -Iruntime/platform/darwin -include runtime/platform/darwin/prelude.h \
    $(if $(HOMEBREW),-isystem $(HOMEBREW)/include) -fno-omit-frame-pointer -ffp-contract=off
SYSTEM_LDFLAGS := $(if $(HOMEBREW),-L$(HOMEBREW)/lib)
# Apple's linker has done it in joining the objects.
localize :=
