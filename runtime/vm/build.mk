VM_SOURCES := $(wildcard runtime/vm/*.c runtime/vm/*/*.c)
# A file with a hyphen in its name is for one system, one family of systems or one CPU.
RUNTIME_SOURCES += $(filter-out $(wildcard runtime/vm/*-*.c runtime/vm/*/*-*.c),$(VM_SOURCES))
RUNTIME_SOURCES += $(filter $(addprefix %-,$(SYSTEM).c $(FAMILY).c $(CPU).c),$(VM_SOURCES))
RUNTIME_LIBS += -lgc -lutf8proc -lm

# The hosted library, which the binary carries. Each file is known by its name alone.
HOSTED_SOURCES := $(wildcard runtime/base/*.jl runtime/base/*/*.jl stdlib-profile/module/*.jl)
RUNTIME_SOURCES += $(BUILD)/embedded.c

$(BUILD)/embedded.c: runtime/vm/embed.sh $(HOSTED_SOURCES) $(sort $(dir $(HOSTED_SOURCES)))
	@mkdir -p $(@D)
	@sh runtime/vm/embed.sh $(HOSTED_SOURCES) > $@

# A wait's frame must outlast the call that ends it.
$(call objects,runtime/vm/thread.c): ALL_CFLAGS += -fno-optimize-sibling-calls

CONTEXT_PC_linux_x86_64 := uc_mcontext.gregs[REG_RIP]
CONTEXT_PC_linux_arm64 := uc_mcontext.pc
CONTEXT_PC_darwin_x86_64 := uc_mcontext->__ss.__rip
CONTEXT_PC_darwin_arm64 := uc_mcontext->__ss.__pc
$(call objects,runtime/vm/os/os-unix.c) lint/runtime/vm/os/os-unix.c: \
    ALL_CPPFLAGS += '-DCONTEXT_PC=$(CONTEXT_PC_$(SYSTEM)_$(CPU))'

LOADING_SOURCES := runtime/vm/intrinsics/foreign.c runtime/vm/services/process.c
$(call objects,$(LOADING_SOURCES)) $(addprefix lint/,$(LOADING_SOURCES)): \
    ALL_CPPFLAGS += -DLIBRARY_ENDING='"$(LIBRARY_ENDING)"'
