LIBRARY_SOURCES += $(addprefix runtime/debuginfo/,code_files.c debuginfo.c image_files.c object_file.c \
    object_file_$(SYSTEM).c shim_loader.c)
LIBRARY_LIBS += $(if $(filter linux,$(SYSTEM)),-ldl)

SHIM := $(BUILD)/lib/liblapse-dwarf$(LIBRARY_ENDING)
SHIM_DEFINES := -DSHIM_NAME='"$(notdir $(SHIM))"' -DSHIM_IS_BUILT=$(USE_LLVM)
$(call objects,runtime/debuginfo/shim_loader.c) lint/runtime/debuginfo/shim_loader.c: \
    ALL_CPPFLAGS += $(SHIM_DEFINES)

ifeq ($(USE_LLVM),1)
PRODUCTS += $(SHIM)
# Debian keeps the library itself among the system's, and only a link to it in LLVM's directory.
LLVM_RUN_PATH = $(filter-out /usr/lib/%-linux-gnu/,$(dir $(LLVM_LIBRARY)))

$(SHIM): $(addprefix runtime/debuginfo/,dwarf_shim.cpp dwarf_shim.h compressed_dwarf.cpp compressed_dwarf.h \
    demangle.cpp demangle.h function_names.cpp function_names.h soundness.cpp soundness.h range_sets.h)
	$(call step,CXX,$<)
	$(CXX) $(ALL_CPPFLAGS) -isystem $(LLVM_INCLUDE) $(ALL_CXXFLAGS) -fPIC -fvisibility=hidden -fno-rtti \
	    -shared $(filter %.cpp,$^) $(ALL_LDFLAGS) -g1 -L$(LLVM_LIBDIR) $(LLVM_RUN_PATH:%=-Wl,-rpath,%) -lisal \
	    $(shell $(LLVM_CONFIG) --link-shared --libs) -o $@
else
SHIM :=
endif
