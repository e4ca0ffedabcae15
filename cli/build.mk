LAPSE := $(BUILD)/bin/lapse$(PROGRAM_ENDING)
CLI_OBJECTS := $(call objects,$(filter-out %-unix.c %-win.c $(if $(filter linux,$(SYSTEM)),%-other.c,cli/record_% %-linux.c), \
    $(wildcard cli/*.c)) $(wildcard cli/*-$(FAMILY).*c))
CLI_LIBS := $(if $(filter unix,$(FAMILY)),-ledit)

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_VERSION='"$(VERSION)"'

LAPSE_PARTS := $(CLI_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/lib/liblapse.a
# Libraries must find our `exit`, and gdb must find its two symbols even in a stripped executable.
EXPORTS_linux := $(patsubst %,-Xlinker --export-dynamic-symbol=%,exit __jit_debug_descriptor __jit_debug_register_code)
link_lapse = $(CC) $(ALL_LDFLAGS) $(EXPORTS_$(SYSTEM)) $(LAPSE_PARTS) $(CLI_LIBS) $(RUNTIME_LIBS) $(LIBRARY_LIBS) -o $(1)

$(LAPSE): $(LAPSE_PARTS) | $(SHIM)
	$(call step,LINK,$@)
	$(call link_lapse,$@)

PRODUCTS += $(LAPSE)

$(BUILD)/obj/%.o: %.rc
	$(call step,RC,$<)
	$(WINDRES) $< $@
