#include "test/formats/example.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { LARGEST_FILE = 1 << 20 };

static char directory[PATH_MAX / 2];

static void make_directory(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/lapse-formats-XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(directory));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_directory(void)
{
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TCase *files_case(Suite *suite, const char *name)
{
    TCase *tests = test_case(suite, name, NULL);
    tcase_add_unchecked_fixture(tests, make_directory, remove_directory);
    tcase_add_checked_fixture(tests, made_up_start, made_up_end);
    return tests;
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return path;
}

const char *scratch_file(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    remove(path);
    FILE *stream = fopen(path, "wb");
    require(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
    return path;
}

char *contents_of(const char *path, size_t *size)
{
    static char bytes[LARGEST_FILE + 1];
    gzFile stream = gzopen(path, "rb");
    int count = stream ? gzread(stream, bytes, LARGEST_FILE) : -1;
    require(count >= 0 && gzclose(stream) == Z_OK);
    bytes[ *size = (size_t)count] = 0;
    return bytes;
}

const char *save_as(const char *name)
{
    lapse_report_options options = lapse_report_defaults();
    options.source = LAPSE_SOURCE_EMBED;
    const char *path = scratch_path(name);
    lapse_message problem;
    ck_assert_msg(lapse_profile_save(made_up, path, &options, &problem) == LAPSE_OK, "%s", problem.text);
    return path;
}

lapse_profile *load_from(const char *path)
{
    lapse_profile *profile = NULL;
    lapse_message problem;
    ck_assert_msg(lapse_profile_load(path, NULL, &profile, &problem) == LAPSE_OK, "%s", problem.text);
    return profile;
}

void assert_same_reports(lapse_profile *expected, lapse_profile *found)
{
    static const char *const OPTIONS[] = {
        "format=summary",       "format=summary C=true", "format=source mincount=1",  "format=flat C=true",
        "combine=false C=true", "groupby=thread,task",   "format=callers recur=flat", "units=samples"};
    lapse_profile *own = made_up;
    for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++) {
        made_up = expected;
        char *wanted = strdup(report_with(OPTIONS[i]));
        made_up = found;
        const char *got = report_with(OPTIONS[i]);
        ck_assert_msg(strcmp(wanted, got) == 0, "%s:\n%.1800s\nbecame\n%.1800s", OPTIONS[i], wanted, got);
        free(wanted);
    }
    made_up = own;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("formats");
    add_round_trip_tests(suite);
    add_bad_input_tests(suite);
    add_diff_tests(suite);
    return suite;
}
