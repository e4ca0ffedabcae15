INFERENCE_SOURCES := jit/fact.c jit/flow.c $(wildcard jit/infer.c jit/infer_*.c)
RUNTIME_SOURCES += $(INFERENCE_SOURCES) jit/tools-$(SYSTEM).c

ifeq ($(USE_LLVM),1)
CODEGEN_SOURCES := $(filter-out $(INFERENCE_SOURCES) jit/inference_only.c jit/host-% jit/tools-%,$(wildcard jit/*.c)) \
    jit/host-$(SYSTEM).c
RUNTIME_SOURCES += $(CODEGEN_SOURCES)
LLVM_LIBRARY := $(realpath $(LLVM_LIBDIR)/libLLVM$(LIBRARY_ENDING))
JIT_CPPFLAGS := -isystem $(LLVM_INCLUDE) -DLAPSE_LLVM_LIBRARY='"$(LLVM_LIBRARY)"'
$(call objects,$(CODEGEN_SOURCES)) $(addprefix lint/,$(CODEGEN_SOURCES)): ALL_CPPFLAGS += $(JIT_CPPFLAGS)
else
RUNTIME_SOURCES += jit/inference_only.c
endif
