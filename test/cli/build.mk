TEST_FIXTURES += $(BUILD)/test/cli/faulty.so

$(BUILD)/test/cli/faulty.so: test/cli/fixtures/faulty.c $(BUILD)/settings
	$(call step,CC,$<)
	$(CC) $(WARNINGS) -O2 -g -fno-optimize-sibling-calls -fPIC -shared -pthread $< -o $@
