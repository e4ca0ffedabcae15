LIBRARY_SOURCES += $(addprefix runtime/debuginfo/,code_files.c debuginfo.c shim_loader.c symbol_names.c) \
    $(if $(filter linux,$(SYSTEM)),runtime/debuginfo/function_start_linux.c)
LIBRARY_LIBS += $(if $(filter linux,$(SYSTEM)),-ldl)

SHIM_NAME := liblapse-dwarf$(LIBRARY_ENDING)
SHIM := $(if $(filter unix,$(FAMILY)),$(BUILD)/lib/$(SHIM_NAME))
$(call objects,runtime/debuginfo/shim_loader.c) lint/runtime/debuginfo/shim_loader.c: \
    ALL_CPPFLAGS += -DSHIM_NAME='"$(SHIM_NAME)"' -DSHIM_IS_BUILT=$(if $(SHIM),1,0)

SHIM_SOURCES_linux := debuginfod_linux.c demangle_linux.c expansion_linux.c
SHIM_SOURCES_darwin := libraries_darwin.c
SHIM_LIBS_linux := -lelf -lisal -llzma -lzstd -liberty -ldl -Wl,--exclude-libs,ALL -Wl,-z,defs
SHIM_LIBS_darwin := -lc++abi
SHIM_OBJECTS := $(call objects,$(addprefix runtime/debuginfo/shim/,entry.c lines.c names.c ranges.c reader.c scopes.c \
    section.c spans.c split.c unit.c unit_index.c $(SHIM_SOURCES_$(SYSTEM))))
# The shim has its own copy of these, since the library exports none of them.
SHIM_SUPPORT := $(addprefix runtime/objects/,object_file.c object_file_$(SYSTEM).c) \
    $(addprefix runtime/support/,arena.c interner.c sort.c table.c system-unix.c $(if $(filter linux,$(SYSTEM)),elf-linux.c))

ifneq ($(SHIM),)
PRODUCTS += $(SHIM)
$(SHIM_OBJECTS): ALL_CFLAGS += $(LIBRARY_CFLAGS)
$(SHIM): $(SHIM_OBJECTS) $(call objects,$(SHIM_SUPPORT))
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) $(filter %.o,$^) $(SHIM_LIBS_$(SYSTEM)) -o $@
endif
