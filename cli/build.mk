LAPSE := $(BUILD)/bin/lapse$(PROGRAM_ENDING)
CLI_OBJECTS := $(call objects,$(filter-out %-unix.c %-win.c $(if $(filter linux,$(SYSTEM)),,cli/record_%), \
    $(wildcard cli/*.c)) $(wildcard cli/*-$(FAMILY).*c))
CLI_LIBS := $(if $(filter unix,$(FAMILY)),-ledit)

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_VERSION='"$(VERSION)"'

$(LAPSE): $(CLI_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/lib/liblapse.a | $(SHIM)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CLI_LIBS) $(RUNTIME_LIBS) $(LIBRARY_LIBS) -o $@

PRODUCTS += $(LAPSE)

$(BUILD)/obj/%.o: %.rc
	$(call step,RC,$<)
	$(WINDRES) $< $@
