ifeq ($(SYSTEM),linux)
RECORD_TEST := $(BUILD)/test/record
RECORD_FIXTURES := $(addprefix $(RECORD_TEST)/,subject static-subject without-perf 1.so 2.so)
TEST_FIXTURES += $(RECORD_FIXTURES)

$(RECORD_TEST)/subject: $(addprefix test/record/,subject.c noticing.c subject.h)
$(RECORD_TEST)/without-perf $(RECORD_TEST)/static-subject: test/record/without-perf.c
$(RECORD_TEST)/1.so $(RECORD_TEST)/2.so: test/record/library.c
$(RECORD_TEST)/static-subject: FIXTURE_FLAGS = -static
$(RECORD_TEST)/1.so $(RECORD_TEST)/2.so: FIXTURE_FLAGS = -shared -fPIC -DINNER=inner$(basename $(@F))

# Built as a stranger's program would be: without frame pointers, and without the sanitizers.
$(RECORD_FIXTURES): $(BUILD)/settings
	$(call step,CC,$@)
	$(CC) -I. -D_GNU_SOURCE $(WARNINGS) -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -fno-ipa-icf \
	    -pthread $(FIXTURE_FLAGS) $(filter %.c,$^) -o $@
endif
