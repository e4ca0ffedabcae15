# docs/platforms.md describes these targets. Each installs what it needs, and then builds in a second make.
.PHONY: test-arm64 test-windows build-darwin arm64-programs

PLATFORMS := test/platforms
CROSS_OPTIMIZE := -O1

# ---- Linux arm64, under qemu-user ----

ARM64 := $(abspath $(BUILD))/arm64
ARM64_ROOT := $(ARM64)/root
ARM64_LIBRARIES := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu
ARM64_SETTINGS = BUILD=$(BUILD)/arm64 CPU=arm64 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
    OBJCOPY=aarch64-linux-gnu-objcopy LLVM_LIBDIR=$(ARM64_LIBRARIES) \
    CPPFLAGS='-I$(ARM64)/include -idirafter $(ARM64_ROOT)/usr/include -idirafter $(ARM64_ROOT)/usr/include/aarch64-linux-gnu' \
    LDFLAGS='--sysroot=$(ARM64_ROOT) $(ARM64)/qemu.o -Wl,--wrap=syscall -L$(ARM64_LIBRARIES) -Wl,-rpath-link,$(ARM64_LIBRARIES):$(ARM64_ROOT)/lib/aarch64-linux-gnu'

# LLVM's headers are the same for every CPU, but for the name of the native target.
$(ARM64)/fetched: $(PLATFORMS)/fetch.sh
	sh $< arm64 $(ARM64_ROOT) libunwind-dev zlib1g-dev libgc-dev libedit-dev libutf8proc-dev check \
	    libllvm$(LLVM_MAJOR)
	ln -sf $(ARM64_LIBRARIES)/libLLVM-$(LLVM_MAJOR).so* $(ARM64_LIBRARIES)/libLLVM.so
	mkdir -p $(ARM64)/include/llvm/Config
	sed /LLVM_NATIVE/s/X86/AArch64/ $(LLVM_INCLUDE)/llvm/Config/llvm-config.h > $(ARM64)/include/llvm/Config/llvm-config.h
	touch $@
LLVM_MAJOR = $(firstword $(subst ., ,$(shell $(LLVM_CONFIG) --version)))

$(ARM64)/qemu.o: $(PLATFORMS)/qemu.c
	$(call step,CC,$<)
	aarch64-linux-gnu-gcc -D_GNU_SOURCE $(WARNINGS) -O2 -fPIC -c $< -o $@

x-arm64:
	$(MAKE) $(ARM64_SETTINGS) $(T)
