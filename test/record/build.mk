ifeq ($(SYSTEM),linux)
RECORD_FIXTURES := $(addprefix $(BUILD)/test/record/,subject static-subject without-perf)
TEST_FIXTURES += $(RECORD_FIXTURES)

# Built as a stranger's program would be: without frame pointers, and without the sanitizers.
$(BUILD)/test/record/subject $(BUILD)/test/record/static-subject: test/record/subject.c
$(BUILD)/test/record/without-perf: test/record/without-perf.c
$(RECORD_FIXTURES): $(BUILD)/settings
	$(call step,CC,$@)
	$(CC) -D_GNU_SOURCE $(WARNINGS) -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -fno-ipa-icf -pthread \
	    $(if $(findstring static,$(@F)),-static) $(filter %.c,$^) -o $@
endif
