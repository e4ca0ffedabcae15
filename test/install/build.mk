ifeq ($(SYSTEM),linux)
C_TESTS += $(BUILD)/test/install/api
TEST_FIXTURES += staged-install
.PHONY: staged-install

$(BUILD)/test/install/api: $(call objects,$(wildcard test/install/*.c) test/support/check-main.c) $(BUILD)/lib/liblapse.a
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(LIBRARY_LIBS) $(CHECK_LIBS) -o $@

staged-install: all
	$(RM) -r $(BUILD)/test/install/stage
	$(MAKE) install DESTDIR='$(abspath $(BUILD))/test/install/stage' PREFIX=/opt/lapse

# These are written against the installed headers.
$(addprefix lint/,docs/examples/vm.c $(wildcard test/install/hosts/*)): ALL_CPPFLAGS += -Iruntime/api -Istdlib-profile
endif
