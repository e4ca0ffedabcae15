.PHONY: stress-sampler sampler-suites

SAMPLER_TEST := $(BUILD)/test/sampler
SAMPLER_SUITES := $(addprefix $(SAMPLER_TEST)/,mechanisms store unwind loader blocked truth own-timers weigh whole-process adopted harmless lifecycle)
SAMPLER_PLUGINS := $(SAMPLER_TEST)/plugin-1.so $(SAMPLER_TEST)/plugin-2.so $(SAMPLER_TEST)/plugin-3.so
SAMPLER_TEST_SUPPORT := $(call objects,test/support/check-main.c $(addprefix test/sampler/, \
	profile.c workload.c machine-code.c machine-code-$(CPU).c odd-frames-$(CPU).S))
C_TESTS += $(SAMPLER_SUITES)

SAMPLER_PATH_USERS := $(addprefix test/sampler/,loader.c mechanisms.c workload.c)
SAMPLER_TEST_PATHS := -DTEST_DIRECTORY='"$(abspath $(SAMPLER_TEST))"' \
	-DHANDLER_OBJECTS='"$(call objects,$(HANDLER_SOURCES))"'
$(call objects,$(SAMPLER_PATH_USERS)) $(addprefix lint/,$(SAMPLER_PATH_USERS)): \
	ALL_CPPFLAGS += $(SAMPLER_TEST_PATHS)
lint/test/sampler/plugin.c: ALL_CPPFLAGS += -DVARIANT=1

# The tests name frames with dladdr, which sees only exported functions.
$(SAMPLER_SUITES): $(SAMPLER_TEST)/%: $(BUILD)/obj/test/sampler/%.o $(SAMPLER_TEST_SUPPORT) \
		$(call objects,$(SAMPLER_SOURCES)) | $(SAMPLER_PLUGINS)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) -rdynamic -Wl,-z,lazy $^ $(SAMPLER_LIBS) $(CHECK_LIBS) -lm -o $@

$(SAMPLER_TEST)/plugin-%.so: test/sampler/plugin.c $(BUILD)/settings
	$(call step,CC,$@)
	$(CC) -O2 -shared -fPIC -Wl,--build-id -DVARIANT=$* $< -o $@

sampler-suites: $(SAMPLER_SUITES)
	set -e; for suite in $^; do $$suite; done

# ThreadSanitizer holds signals back and hands them a stale context, so it cannot run the cases tagged `exact`.
stress-sampler:
	LAPSE_TEST_LONG=1 $(MAKE) sampler-suites
	LAPSE_TEST_LONG=1 $(MAKE) test ONLY=test/faults/ TEST_FLAGS=--patience=10
	$(MAKE) BUILD=$(BUILD)/sampler-address SANITIZE=address sampler-suites \
	    ASAN_OPTIONS=detect_stack_use_after_return=0:$$ASAN_OPTIONS
	$(MAKE) BUILD=$(BUILD)/sampler-undefined SANITIZE=undefined sampler-suites
	CK_EXCLUDE_TAGS=exact $(MAKE) BUILD=$(BUILD)/sampler-thread SANITIZE=thread sampler-suites
