LAPSE := $(BUILD)/bin/lapse$(PROGRAM_ENDING)
CLI_OBJECTS := $(call objects,$(filter-out %-unix.c %-win.c $(if $(filter linux,$(SYSTEM)),,cli/record_%), \
    $(wildcard cli/*.c)) $(wildcard cli/*-$(FAMILY).*c))
CLI_LIBS := $(if $(filter unix,$(FAMILY)),-ledit)

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_VERSION='"$(VERSION)"'

LAPSE_PARTS := $(CLI_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/lib/liblapse.a
link_lapse = $(CC) $(ALL_LDFLAGS) $(LAPSE_PARTS) $(CLI_LIBS) $(RUNTIME_LIBS) $(LIBRARY_LIBS) -o $(1)

$(LAPSE): $(LAPSE_PARTS) | $(SHIM)
	$(call step,LINK,$@)
	$(call link_lapse,$@)

PRODUCTS += $(LAPSE)

$(BUILD)/obj/%.o: %.rc
	$(call step,RC,$<)
	$(WINDRES) $< $@
