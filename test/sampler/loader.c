/* Libraries that come and go, and processes in which the usual ways to learn about them are closed. */
#include "runtime/sampler/source.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_file(lapse_code code, const char *name)
{
    code_description description;
    return code_acquire(code, &description) && strcmp(strrchr(description.path, '/'), name) == 0 &&
           access(description.path, R_OK) == 0;
}

static bool has_file(const lapse_entry *entries, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++)
        if (entries[i].kind == LAPSE_ENTRY_RETURN && is_file(entries[i].owner, name))
            return true;
    return false;
}

/* ---- A walk that is taken up after a library was replaced ---- */

static deferred_walk deferred;

/* No rule is cached, so the walk is put down here, short of the library. */
FRAME static void capture(void)
{
    static _Alignas(lapse_entry) char room[2 * DEFERRED_WALK_ENTRY_BYTES];
    deferred.walk = (stack_walk){.stack = thread_self->stack, .interrupted = true};
    cpu_registers_here(&deferred.walk.registers);
    deferred_walk_begin(&deferred, room, DEFERRED_WALK_ENTRY_BYTES);
}

enum { LEFT_ALONE, ANOTHER_LOADED, NEWEST_REPLACED, OLDER_REPLACED, CHANGES };

START_TEST(a_library_that_was_never_seen_does_not_get_its_successors_name)
{
    static lapse_entry scratch[STACK_ENTRY_LIMIT];
    static kept_stack kept;
    caller_of_action *function, *other;
    void *library = plugin_open(1, &function);
    if (_i == OLDER_REPLACED)
        plugin_open(3, &other);
    function(capture);
    require(!deferred.is_finished);
    if (_i >= NEWEST_REPLACED)
        dlclose(library);
    if (_i >= ANOTHER_LOADED)
        plugin_open(2, &other);
    require(_i < NEWEST_REPLACED || other == function);
    deferred_walk_finish(&deferred, &kept, scratch);
    const bool whole = kept.stack.end == LAPSE_END_ROOT;
    ck_assert(!has_file(kept.stack.entries, kept.stack.length, "/plugin-2.so"));
    ck_assert_int_eq(whole && has_file(kept.stack.entries, kept.stack.length, "/plugin-1.so"),
                     _i < NEWEST_REPLACED);
}
END_TEST

/* ---- Paths ---- */

static lapse_entry entries[64];
static size_t length;
static lapse_walk_end end;

static void take_stack(void)
{
    length = lapse_backtrace(self, NULL, 0, entries, sizeof entries / sizeof *entries, &end);
}

START_TEST(a_relative_name_outlasts_a_change_of_directory)
{
    require(chdir(TEST_DIRECTORY) == 0);
    void *library = dlopen("./plugin-1.so", RTLD_NOW);
    require(library && chdir("/") == 0);
    ((caller_of_action *)dlsym(library, "plugin_1"))(take_stack);
    ck_assert(has_file(entries, length, "/plugin-1.so"));
}
END_TEST

/* ---- Sandboxes ---- */

static void spin_for_samples(void)
{
    const uint64_t before = time_stats().stacks_walked;
    while (time_stats().stacks_walked < before + 20)
        spin(MILLISECOND);
}

START_TEST(stacks_pass_through_libraries_without_process_vm_readv)
{
    refuse(SYS_process_vm_readv);
    for (int variant = 1; variant <= 2; variant++) {
        caller_of_action *function;
        void *library = plugin_open(variant, &function);
        lapse_clear(LAPSE_STORE_TIME);
        start(LAPSE_MODE_CPU);
        function(spin_for_samples);
        stop();
        lapse_snapshot *profile = take_profile();
        const lapse_code code = code_at((uintptr_t)function);
        ck_assert(is_file(code, variant == 1 ? "/plugin-1.so" : "/plugin-2.so"));
        ck_assert_uint_gt(WEIGHT(profile, .function = "spin"), 0);
        ck_assert_uint_eq(WEIGHT(profile, .function = "spin", .code = code, .rooted = true),
                          WEIGHT(profile, .function = "spin"));
        lapse_snapshot_free(profile);
        dlclose(library);
    }
}
END_TEST

START_TEST(the_first_thread_attaches_where_no_file_can_be_opened)
{
    struct rlimit files;
    lapse_thread_detach(self);
    require(getrlimit(RLIMIT_NOFILE, &files) == 0);
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, files.rlim_max}) == 0);
    const lapse_status status = lapse_thread_attach(NULL, &self);
    require(setrlimit(RLIMIT_NOFILE, &files) == 0);
    ck_assert_int_eq(status, LAPSE_OK);
    take_stack();
    ck_assert_int_eq(end, LAPSE_END_ROOT);
    ck_assert_str_eq(entry_name(&entries[length - 1]), "_start");
    ck_assert(range_holds(thread_self->stack, (uintptr_t)__builtin_frame_address(0), 1));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler and loader");
    TCase *all = test_case(suite, "all", "exact");
    tcase_add_checked_fixture(all, attach_main, NULL);
    tcase_add_loop_test(all, a_library_that_was_never_seen_does_not_get_its_successors_name, 0, CHANGES);
    tcase_add_test(all, a_relative_name_outlasts_a_change_of_directory);
    tcase_add_test(all, stacks_pass_through_libraries_without_process_vm_readv);
    tcase_add_test(all, the_first_thread_attaches_where_no_file_can_be_opened);
    return suite;
}
