# `lapse record`: the recorder is part of the command, and the rest is loaded into the recorded program.
ifeq ($(SYSTEM),linux)
PRELOAD := $(BUILD)/lib/liblapse-preload.so
PRELOAD_OBJECTS := $(call objects,$(wildcard integrations/preload/*.c))
PRODUCTS += $(PRELOAD)

$(CLI_OBJECTS) $(addprefix lint/,$(wildcard cli/*.c)): ALL_CPPFLAGS += -DLAPSE_PRELOAD_NAME='"$(notdir $(PRELOAD))"'
$(PRELOAD_OBJECTS): ALL_CFLAGS += -fPIC -fvisibility=hidden

# The library comes first so that its constructors run first, and is hidden from a program that has its own.
$(PRELOAD): $(BUILD)/lib/liblapse.a $(PRELOAD_OBJECTS)
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-z,now,-z,defs,--exclude-libs,ALL -Wl,--whole-archive $< \
	    -Wl,--no-whole-archive $(PRELOAD_OBJECTS) $(LIBRARY_LIBS) -o $@
endif
