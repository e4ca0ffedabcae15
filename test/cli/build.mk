TEST_FIXTURES += $(BUILD)/test/cli/faulty.so $(BUILD)/test/cli/exiting.so

$(BUILD)/test/cli/%.so: test/cli/fixtures/%.c $(BUILD)/settings
	$(call step,CC,$<)
	$(CC) $(WARNINGS) -O2 -g -fno-optimize-sibling-calls -fPIC -shared -pthread $< -o $@
