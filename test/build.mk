# test/README.md describes these targets.
.PHONY: testall test test-c test-julia stress stress-language stress-endings stress-sanitizers

# No test may ask a real server for debug data.
unexport DEBUGINFOD_URLS

TEST_ENVIRONMENT = LAPSE_BUILD='$(abspath $(BUILD))' LAPSE_USE_LLVM=$(USE_LLVM) JULIA='$(JULIA)' CC='$(CC)' \
    CXX='$(CXX)' LLVM_CONFIG='$(LLVM_CONFIG)' PYTHONPATH=test $(PYTHON) -B
RUN_TESTS = $(TEST_ENVIRONMENT) test/run.py --jobs=$(JOBS) $(addprefix --only=,$(ONLY))
SUITES = $(addprefix --suite=,$(C_TESTS))

testall:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test
	@$(MAKE) test

test: all $(C_TESTS) $(TEST_FIXTURES)
	$(RUN_TESTS) $(SUITES) --scripts --drivers $(TEST_FLAGS)

test-c: $(C_TESTS)
	$(RUN_TESTS) $(SUITES)

test-julia: $(TEST_FIXTURES)
	$(RUN_TESTS) --scripts --julia

# One after the other, so that the statistical tests do not compete with a build.
stress:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) test
	@$(MAKE) stress-sampler
	@$(MAKE) stress-record
	@$(MAKE) stress-language
	@$(MAKE) stress-endings
	@$(MAKE) stress-formats
	@$(MAKE) stress-sanitizers

stress-language: all $(TEST_FIXTURES)
	$(RUN_TESTS) --scripts --every-mode
	$(TEST_ENVIRONMENT) -m differential --jobs=$(JOBS) --programs=1000

stress-endings: all $(TEST_FIXTURES)
	$(TEST_ENVIRONMENT) -m cli.endings --jobs=$(JOBS) --runs=2000

# The collector cannot see a fake stack, and its heap looks leaked. The crash tests need their own handler.
stress-sanitizers:
	ASAN_OPTIONS=detect_stack_use_after_return=0:detect_leaks=0:handle_segv=0:allocator_may_return_null=1:$$ASAN_OPTIONS \
	    $(MAKE) BUILD=$(BUILD)/sanitized SANITIZE=address,undefined TEST_FLAGS=--patience=5 test
