.PHONY: test-arm64 arm64-programs

ARM64 := $(BUILD)/arm64
ARM64_ROOT := $(abspath $(ARM64))/root
ARM64_LIBRARIES := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu
ARM64_SETTINGS := BUILD=$(ARM64) CPU=arm64 OPTIMIZE=-O1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
    OBJCOPY=aarch64-linux-gnu-objcopy LLVM_LIBDIR=$(ARM64_LIBRARIES) \
    CPPFLAGS='-I$(ARM64)/include -idirafter $(ARM64_ROOT)/usr/include \
        -idirafter $(ARM64_ROOT)/usr/include/aarch64-linux-gnu' \
    LDFLAGS='--sysroot=$(ARM64_ROOT) $(ARM64)/qemu-arm64.o -Wl,--wrap=syscall -L$(ARM64_LIBRARIES) \
        -Wl,-rpath-link,$(ARM64_LIBRARIES):$(ARM64_ROOT)/lib/aarch64-linux-gnu'
ARM64_SUITES := truth harmless loader lifecycle store unwind mechanisms weigh
LLVM_MAJOR = $(firstword $(subst ., ,$(shell $(LLVM_CONFIG) --version)))

test-arm64:
	@$(DEPENDENCIES) install build llvm test arm64
	@$(MAKE) $(ARM64)/fetched $(ARM64)/qemu-arm64.o $(ARM64)/skipped-arm64.o
	@$(MAKE) $(ARM64_SETTINGS) arm64-programs
	LAPSE_EMULATOR='qemu-aarch64 -L $(ARM64_ROOT)' LAPSE_BUILD='$(abspath $(ARM64))' PYTHONPATH=test \
	    $(PYTHON) -B -m platforms.arm64 $(ARM64_SUITES)

# LLVM's headers are the same for every CPU, but for the name of the native target.
$(ARM64)/fetched:
	sh $(PLATFORMS)/fetch.sh arm64 $(ARM64_ROOT) libc6-dev libelf-dev libdw-dev zlib1g-dev libgc-dev libedit-dev \
	    libutf8proc-dev libisal-dev libjansson-dev liblzma-dev libzstd-dev libiberty-dev \
	    libdebuginfod-dev libmicrohttpd-dev check libllvm$(LLVM_MAJOR)
	ln -sf libLLVM-$(LLVM_MAJOR).so $(ARM64_LIBRARIES)/libLLVM.so
	mkdir -p $(ARM64)/include/llvm/Config
	sed /LLVM_NATIVE/s/X86/AArch64/ $(LLVM_INCLUDE)/llvm/Config/llvm-config.h \
	    > $(ARM64)/include/llvm/Config/llvm-config.h
	touch $@

$(ARM64)/%-arm64.o: $(PLATFORMS)/%-arm64.c $(ARM64)/fetched
	$(call step,CC,$<)
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -idirafter $(ARM64_ROOT)/usr/include $(WARNINGS) -O2 -fPIC -c $< -o $@

# The rest is for the second make.
arm64-programs: $(LAPSE) $(BUILD)/test/cli/faulty.so $(addprefix $(BUILD)/test/sampler/,$(ARM64_SUITES))
arm64-programs: SAMPLER_LIBS += $(BUILD)/skipped-arm64.o -Wl,--wrap=_tcase_add_test
