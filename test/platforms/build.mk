# docs/platforms.md describes these targets. A cross build installs what it needs, and is then a second make.
.PHONY: test-host test-portable every-object

PLATFORMS := test/platforms

# macOS's walk by frame records, on whichever CPU runs the tests.
RECORDS_TESTS := $(BUILD)/test/records $(BUILD)/test/records-intel
C_TESTS += $(RECORDS_TESTS)

$(BUILD)/test/records: runtime/sampler/coarse-clock.c runtime/process/own-process.c \
    $(addprefix runtime/unwind/,cpu-arm64.c go-stacks.c records-arm64.c rule-cache.c rules-records.c unwind.c)
$(BUILD)/test/records-intel: runtime/unwind/records-x86_64.c
$(RECORDS_TESTS): $(BUILD)/test/%: $(PLATFORMS)/%.c test/support/check-main.c $(wildcard runtime/*/*.h) \
    $(BUILD)/settings
	$(call step,CC,$@)
	$(CC) $(ALL_CPPFLAGS) -DCPU_ADDRESS_BITS=47 $(ALL_CFLAGS) $(ALL_LDFLAGS) $(filter %.c,$^) \
	    $(CHECK_LIBS) -o $@

# ---- Built for Windows and macOS ----

HOST := $(BUILD)/test/host$(PROGRAM_ENDING)
HOST_PLUGIN := $(BUILD)/test/plugin$(LIBRARY_ENDING)
HOST_OBJECTS := $(call objects,$(PLATFORMS)/host.c $(PLATFORMS)/host-$(SYSTEM).c)

# The host knows its stacks, so none of its functions may be split, cloned or left by a jump.
$(HOST_OBJECTS): ALL_CFLAGS += -O1 -fno-optimize-sibling-calls

$(HOST): $(HOST_OBJECTS) $(LIBRARY_OBJECTS) | $(HOST_PLUGIN)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

$(HOST_PLUGIN): $(call objects,$(PLATFORMS)/plugin.c)
	$(call step,LINK,$@)
	$(CC) -shared $^ -o $@

test-host: $(HOST)
	$(HOST) $(HOST_PLUGIN)

test-portable: $(LAPSE)
	$(TEST_ENVIRONMENT) -m platforms.portable

# For a cross build, which has LLVM's headers and no library to link.
every-object: $(LIBRARY_OBJECTS) $(RUNTIME_OBJECTS) $(CLI_OBJECTS)

include $(addprefix $(PLATFORMS)/,arm64.mk windows.mk darwin.mk)
