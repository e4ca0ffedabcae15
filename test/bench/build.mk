.PHONY: bench bench-peers

BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,pauses floor samples hour features crowds)

$(BUILD)/bench/floor: $(call objects,test/bench/yardstick/floor.c)
$(BUILD)/bench/crowds: $(call objects,test/bench/crowds.c)
$(BUILD)/bench/pauses: $(call objects,test/bench/yardstick/pauses.c)
$(BUILD)/bench/hour: $(call objects,test/bench/hour.c) $(LIBRARY_OBJECTS)
$(BUILD)/bench/features: $(call objects,test/bench/features.c) $(LIBRARY_OBJECTS) \
    | $(BUILD)/test/debuginfo/generated.o
$(BUILD)/bench/samples: $(call objects,test/bench/samples.c) $(BUILD)/lib/liblapse.a
$(BENCH_PROGRAMS):
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

$(call objects,test/bench/yardstick/bare-clock.c): ALL_CFLAGS += -fPIC
$(BUILD)/bench/bare-clock.so: $(call objects,test/bench/yardstick/bare-clock.c runtime/sampler/cpu-clocks-linux.c)
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) $^ -o $@

bench: all $(BUILD)/test/record/without-perf $(BUILD)/test/record/subject $(BENCH_PROGRAMS) $(BUILD)/bench/bare-clock.so
	$(TEST_ENVIRONMENT) -m bench $(ONLY)

bench-peers:
	@$(DEPENDENCIES) install test peers
