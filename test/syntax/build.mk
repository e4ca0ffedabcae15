SYNTAX_TEST := $(BUILD)/test/syntax
C_TESTS += $(SYNTAX_TEST)

# Wrapping code_finish lets the suite check all code that is lowered while it runs.
$(SYNTAX_TEST): $(call objects,$(wildcard test/syntax/*.c) test/support/check-main.c) $(RUNTIME_OBJECTS) \
    $(BUILD)/lib/liblapse.a
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) -Wl,--wrap=code_finish $^ $(CHECK_LIBS) $(RUNTIME_LIBS) \
	    $(LIBRARY_LIBS) -o $@

.PHONY: stress-syntax
stress-language: stress-syntax
stress-syntax: $(SYNTAX_TEST)
	LAPSE_TEST_LONG=1 $(SYNTAX_TEST)
