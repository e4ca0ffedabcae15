.PHONY: test-compilers

test-compilers:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test compilers
	@$(MAKE) all $(LOOKUP)
	$(TEST_ENVIRONMENT) -m unittest native.compilers debuginfo.compilers
