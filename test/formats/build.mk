.PHONY: test-viewers viewers diff-noise stress-formats

FORMATS_TEST := $(BUILD)/test/formats
VIEWER_PACKAGES := puppeteer-core@24.43.1 speedscope@1.25.0
C_TESTS += $(FORMATS_TEST)

$(FORMATS_TEST): $(call objects,$(wildcard test/formats/*.c) test/profile/made_up.c test/support/check-main.c) \
    $(LIBRARY_OBJECTS)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CHECK_LIBS) $(LIBRARY_LIBS) -o $@

$(BUILD)/viewers/installed: test/formats/build.mk
	$(call step,NPM,'$(VIEWER_PACKAGES)')
	npm install --prefix $(@D) --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error \
	    $(VIEWER_PACKAGES)
	touch $@

viewers:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test viewers
	@$(MAKE) all $(BUILD)/viewers/installed

test-viewers: viewers
	$(TEST_ENVIRONMENT) -m unittest formats.viewers.go_pprof formats.viewers.system_tools \
	    formats.viewers.real_imports
	LAPSE_BUILD='$(abspath $(BUILD))' node --test-reporter=spec test/formats/viewers/pages.mjs

diff-noise: all
	$(TEST_ENVIRONMENT) -m formats.diff_noise
	$(TEST_ENVIRONMENT) -m formats.diff_noise --delay=0.0001

stress-formats: $(FORMATS_TEST)
	LAPSE_TEST_LONG=1 $<
