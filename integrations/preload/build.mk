# `lapse record`: the recorder is part of the command, and the rest is loaded into the recorded program.
ifeq ($(SYSTEM),linux)
PRELOAD := $(BUILD)/lib/liblapse-preload.so
PRELOAD_OBJECTS := $(call objects,$(wildcard integrations/preload/*.c))
PRODUCTS += $(PRELOAD)

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_PRELOAD_NAME='"$(notdir $(PRELOAD))"'
$(PRELOAD_OBJECTS): ALL_CFLAGS += -fPIC -fvisibility=hidden

# Only the library's side for recorded processes is linked, since every one of them must load it.
$(PRELOAD): $(call objects,$(RECORDED_SOURCES)) $(PRELOAD_OBJECTS) integrations/preload/exports.map
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-z,now,-z,defs,-Bsymbolic-functions \
	    -Wl,--version-script=$(filter %.map,$^) $(filter %.o,$^) -o $@
endif
