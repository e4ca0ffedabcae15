VM_TEST := $(BUILD)/test/vm
C_TESTS += $(VM_TEST)

$(VM_TEST): $(call objects,$(wildcard test/vm/*.c) test/support/check-main.c) $(RUNTIME_OBJECTS) \
    $(BUILD)/lib/liblapse.a
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CHECK_LIBS) $(RUNTIME_LIBS) $(LIBRARY_LIBS) -o $@
