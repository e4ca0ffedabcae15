LAPSE := $(BUILD)/bin/lapse
CLI_OBJECTS := $(call objects,$(wildcard cli/*.c))
CLI_LIBS := -ledit

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_VERSION='"$(VERSION)"'

$(LAPSE): $(CLI_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/lib/liblapse.a | $(SHIM)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CLI_LIBS) $(RUNTIME_LIBS) $(LIBRARY_LIBS) -o $@

PRODUCTS += $(LAPSE)
