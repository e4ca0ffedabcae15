/* Linked into the sampler's suites under qemu-user, to leave out the tests that cannot hold there. */
#include <check.h>
#include <stdio.h>
#include <string.h>

void __real__tcase_add_test(TCase *test_case, const TTest *test, int signal, int status, int start, int end);
void __wrap__tcase_add_test(TCase *test_case, const TTest *test, int signal, int status, int start, int end);

static const struct {
    const char *name, *reason;
} skipped[] = {
    {"every_instruction_reaches_the_root", "only a debugger can single-step on arm64"},
    {"one_foreign_call_shows_where_it_blocks_and_where_it_runs", "/proc gives the emulator's own registers"},
    {"hosted_code_between_short_foreign_calls_keeps_its_share", "it needs signals to land in microseconds"},
    {"a_child_starts_with_sampling_off", "qemu 7.2 aborts when the child of a fork starts a thread"},
    {"stacks_pass_through_libraries_without_process_vm_readv", "qemu has no seccomp"},
    {"without_perf_the_stats_say_that_a_librarys_thread_had_only_the_tick", "qemu has no seccomp"},
    {"a_library_that_was_never_seen_does_not_get_its_successors_name", "qemu does not reuse addresses"},
};

void __wrap__tcase_add_test(TCase *test_case, const TTest *test, int signal, int status, int start, int end)
{
    for (size_t i = 0; i < sizeof skipped / sizeof *skipped; i++) {
        if (strcmp(test->name, skipped[i].name) == 0) {
            printf("Skipping %s: %s\n", test->name, skipped[i].reason);
            fflush(stdout);
            return;
        }
    }
    __real__tcase_add_test(test_case, test, signal, status, start, end);
}
