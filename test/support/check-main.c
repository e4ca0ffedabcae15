#include "test/support/check-main.h"

#include <stdio.h>
#include <stdlib.h>

void skip_test(const char *name, const char *reason)
{
    printf("Skipping %s: %s\n", name, reason);
    fflush(stdout);
}

uint64_t short_or_long(uint64_t short_form, uint64_t long_form)
{
    return getenv("LAPSE_TEST_LONG") ? long_form : short_form;
}

TCase *test_case(Suite *suite, const char *name, const char *tags)
{
    TCase *added = tcase_create(name);
    tcase_set_timeout(added, (double)short_or_long(120, 3600));
    tcase_set_tags(added, tags);
    suite_add_tcase(suite, added);
    return added;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint64_t)((unsigned __int128)*state * limit >> 64);
}

_Noreturn void requirement_failed(const char *condition, const char *file, int line)
{
    ck_abort_msg("%s:%d: '%s' does not hold", file, line, condition);
    abort();
}

int main(void)
{
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
