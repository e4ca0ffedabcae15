.PHONY: test-compilers

test-compilers:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test compilers
	@$(MAKE) all
	$(TEST_ENVIRONMENT) -m unittest native.compilers
