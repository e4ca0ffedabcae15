/* What every Check program shares. check-main.c has its main function. */
#ifndef LAPSE_TEST_CHECK_MAIN_H
#define LAPSE_TEST_CHECK_MAIN_H

#include <check.h>
#include <stdint.h>

/* Each program defines this. */
Suite *test_suite(void);

/* Adds a case with a time limit that suits the form being run. `tags` may be null. */
TCase *test_case(Suite *suite, const char *name, const char *tags);
/* Says that a test was not added, in the form that test/run.py counts. */
void skip_test(const char *name, const char *reason);
/* The second if LAPSE_TEST_LONG is set, as it is by `make stress`. */
uint64_t short_or_long(uint64_t short_form, uint64_t long_form);
/* The next number below `limit` of the sequence that `*state` was seeded with. */
uint64_t random_below(uint64_t *state, uint64_t limit);

/* Unlike ck_assert it writes nothing when it holds, so it suits hot loops and other threads. */
#define require(condition) ((condition) ? (void)0 : requirement_failed(#condition, __FILE__, __LINE__))
_Noreturn void requirement_failed(const char *condition, const char *file, int line);

#endif
