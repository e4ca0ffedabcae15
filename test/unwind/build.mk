UNWIND_SUITES := $(addprefix $(BUILD)/test/unwind/,dwarf process)
C_TESTS += $(UNWIND_SUITES)

$(UNWIND_SUITES): $(BUILD)/test/unwind/%: $(BUILD)/obj/test/unwind/%.o \
    $(call objects,test/support/check-main.c $(SAMPLER_SOURCES))
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(SAMPLER_LIBS) $(CHECK_LIBS) -o $@
