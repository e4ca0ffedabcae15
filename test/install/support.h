/* What the tests of the public API share. They use nothing but that API. */
#ifndef LAPSE_TEST_INSTALL_SUPPORT_H
#define LAPSE_TEST_INSTALL_SUPPORT_H

#include "stdlib-profile/lapse_profile.h"
#include "test/support/check-main.h"

#define expect(status, call) ck_assert_str_eq(lapse_status_text(call), lapse_status_text(status))

/* Neither inlined nor left by a jump, so that it is a frame of its own. */
#define OWN_FRAME __attribute__((noinline)) static
#define STAY() __asm__ volatile("")

/* Uses this much of the calling thread's CPU time, nearly all in its own code. */
void spin(uint64_t milliseconds);

lapse_function function_named(const char *name);

/* The milliseconds in the time store whose stacks match a glob. A stack is spelled from its root, with a
 * space before and after each function, and starts with "cut" if it did not reach the root. */
double milliseconds_in(const char *pattern);

void add_misuse_tests(TCase *tests);
void add_neighbour_tests(TCase *tests);
void add_adoption_tests(TCase *tests);
void add_supply_tests(TCase *tests);
void add_size_tests(TCase *tests);

#endif
