.PHONY: test-fresh

test-fresh:
	@$(DEPENDENCIES) install fresh
	$(TEST_ENVIRONMENT) -m fresh
