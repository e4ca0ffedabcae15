include Make.inc

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean test-c

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Each directory's build.mk adds to these.
LIBRARY_SOURCES :=
LIBRARY_LIBS :=
RUNTIME_SOURCES :=
RUNTIME_LIBS :=
PRODUCTS :=
C_TESTS :=
include $(wildcard runtime/*/build.mk jit/build.mk stdlib-profile/build.mk stdlib-profile/module/build.mk)

LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
include $(wildcard cli/build.mk test/*/build.mk)

all: $(BUILD)/lib/liblapse.a $(BUILD)/lib/liblapse.so $(PRODUCTS)

$(LIBRARY_OBJECTS): ALL_CFLAGS += -fPIC -fvisibility=hidden

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -g -MMD -MP -c $< -o $@

$(BUILD)/lib/liblapse.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/lib/liblapse.so: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-z,now -Wl,-z,defs $^ $(LIBRARY_LIBS) -o $@

test-c: $(C_TESTS)
	@set -e; for suite in $(C_TESTS); do $$suite; done

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
