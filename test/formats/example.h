/* Profiles with one of everything that a file must keep, and helpers for files in a scratch directory. */
#ifndef LAPSE_TEST_FORMATS_EXAMPLE_H
#define LAPSE_TEST_FORMATS_EXAMPLE_H

#include "test/profile/made_up.h"
#include "test/support/check-main.h"

/* These fill `made_up`. The files in saved/ were written from them, so they must never change. */
void example_of_time(void);
void example_of_allocations(void);

/* A case whose tests each start with an empty profile, in a directory that is removed after the last. */
TCase *files_case(Suite *suite, const char *name);
/* A path in that directory. It lasts until the next call. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *bytes, size_t size);
/* The file's bytes, expanded if they are gzipped, until the next call. A zero byte follows them. */
char *contents_of(const char *path, size_t *size);

/* Saves `made_up` with the default options, and gives the path. */
const char *save_as(const char *name);
lapse_profile *load_from(const char *path);
/* Every format, with and without C frames, and grouped. */
void assert_same_reports(lapse_profile *expected, lapse_profile *found);

void add_round_trip_tests(Suite *suite);
void add_bad_input_tests(Suite *suite);
void add_diff_tests(Suite *suite);

#endif
