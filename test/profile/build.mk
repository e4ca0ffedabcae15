# One program holds the suites of the reading half: those here and those in test/debuginfo.
PROFILE_TEST := $(BUILD)/test/profile
PROFILE_TEST_SOURCES := $(wildcard test/profile/*.c test/debuginfo/*.c)
DEBUG_FIXTURES := $(BUILD)/test/debuginfo
C_TESTS += $(PROFILE_TEST)

$(call objects,$(PROFILE_TEST_SOURCES)) $(addprefix lint/,$(PROFILE_TEST_SOURCES)): \
    ALL_CPPFLAGS += -DFIXTURES='"$(DEBUG_FIXTURES)"'

$(PROFILE_TEST): $(call objects,$(PROFILE_TEST_SOURCES)) $(LIBRARY_OBJECTS) \
    | $(SHIM) $(addprefix $(DEBUG_FIXTURES)/,generated.o generated-bare.o plugin.so plugin-compressed.so \
    optimized.so split-sha1.so split-none.so stale-sha1.so stale-none.so \
    sharing-4.so sharing-5.so unlisted.so namesake.so rust.so)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(CHECK_LIBS) $(LIBRARY_LIBS) -o $@

# A JIT's objects have no directory of compilation, which LLVM would put before "@library".
$(DEBUG_FIXTURES)/generated.o: FIXTURE_FLAGS := -g -gdwarf-4 '-fdebug-prefix-map=$(CURDIR)='
$(DEBUG_FIXTURES)/generated.o $(DEBUG_FIXTURES)/generated-bare.o: test/debuginfo/fixtures/generated.c
	$(call step,CC,$<)
	$(CC) -O0 $(FIXTURE_FLAGS) -c $< -o $@

$(DEBUG_FIXTURES)/plugin.so $(DEBUG_FIXTURES)/rust.so: $(DEBUG_FIXTURES)/%.so: test/debuginfo/fixtures/%.c
	$(call step,CC,$<)
	$(CC) -O0 -g -fPIC -shared $< -o $@

# Two units, of which the plugin's is the second.
$(DEBUG_FIXTURES)/plugin-compressed.so: test/debuginfo/fixtures/generated.c test/debuginfo/fixtures/plugin.c
	$(call step,CC,$<)
	$(CC) -O0 -g -gz -fPIC -shared -Wl,-z,lazy $^ -o $@

$(DEBUG_FIXTURES)/optimized.so: runtime/support/arena.c
	$(call step,CC,$<)
	$(CC) -I. -O2 -g -fPIC -shared $< -o $@

# The stem ends the build id that the library asks of the shared file.
$(DEBUG_FIXTURES)/sharing-%.so: test/debuginfo/fixtures/plugin.c test/debuginfo/fixtures/sharing.S \
    | $(DEBUG_FIXTURES)/shared.debug
	$(call step,CC,$<)
	$(CC) -O0 -fPIC -shared -DSHARED_BUILD=$* $^ -o $@

$(DEBUG_FIXTURES)/shared.debug: test/debuginfo/fixtures/sharing.S
	$(call step,CC,$<)
	$(CC) -shared -nostdlib -DSHARED -Wl,--build-id=0x01020304 $< -o $@

# The stem is the kind of build id. A stale library's debug file is then overwritten by another's.
define split_debug_data
$(call step,CC,$<)
$(CC) -O0 -g -fPIC -shared -Wl,--build-id=$* $< -o $@
$(OBJCOPY) --only-keep-debug $@ $@.debug
$(OBJCOPY) --strip-all --add-gnu-debuglink=$@.debug $@
endef

$(DEBUG_FIXTURES)/split-%.so: test/debuginfo/fixtures/plugin.c
	$(split_debug_data)

$(DEBUG_FIXTURES)/stale-%.so: test/debuginfo/fixtures/plugin.c $(DEBUG_FIXTURES)/optimized.so
	$(split_debug_data)
	cp $(@D)/optimized.so $@.debug

# Its debug file has no symbols.
$(DEBUG_FIXTURES)/unlisted.so: $(DEBUG_FIXTURES)/plugin.so
	$(OBJCOPY) --only-keep-debug $< $@.debug
	$(OBJCOPY) --strip-all --keep-section='.debug_*' $@.debug
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$@.debug $< $@

# Its debug file has its own name, in another directory.
$(DEBUG_FIXTURES)/namesake.so: $(DEBUG_FIXTURES)/plugin.so
	mkdir -p $(@D)/.debug
	$(OBJCOPY) --only-keep-debug $< $(@D)/.debug/$(@F)
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$(@D)/.debug/$(@F) $< $@
