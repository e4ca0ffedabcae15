/* From real and made-up stacks to exact source frames. */
#include "runtime/objects/object_file.h"
#include "stdlib-profile/locations.h"
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 64, TEXT_SECTION = 1, TEXT_SIZE = 4096, MADE_UP_ADDRESS = 0x10000 };

static lapse_entry entries[MOST];
static size_t entry_count;
static lapse_source_frame frames[4 * MOST];
static size_t frame_count;

static __attribute__((noinline)) void record(void)
{
    entry_count = lapse_backtrace(NULL, NULL, 0, entries, MOST, NULL);
}

static void look_up_entries(void)
{
    uint64_t locations[MOST];
    size_t count = lapse_locations(entries, entry_count, locations);
    frame_count = 0;
    for (size_t i = 0; i < count; i++)
        frame_count += lapse_lookup(locations[i], frames + frame_count, 4);
}

static const lapse_source_frame *frame_named(const char *function)
{
    for (size_t i = 0; i < frame_count; i++)
        if (strcmp(frames[i].function, function) == 0)
            return &frames[i];
    return NULL;
}

static void assert_frame(const lapse_source_frame *frame, const char *function, const char *file,
                         uint32_t line, bool inlined)
{
    ck_assert_msg(frame, "no frame for %s", function);
    ck_assert_str_eq(frame->function, function);
    assert_has(frame->file, file);
    ck_assert_uint_eq(frame->line, line);
    ck_assert_int_eq(frame->inlined, inlined);
}

/* Each call ends its line and its inlined body, so its return address belongs to another line. */
static inline __attribute__((always_inline)) void innermost(void)
{
    record();
}
enum { INNERMOST_LINE = __LINE__ - 2 };

static inline __attribute__((always_inline)) void middle(void)
{
    innermost();
}
enum { MIDDLE_LINE = __LINE__ - 2 };

static __attribute__((noinline)) void outermost(void)
{
    middle();
    __asm__ volatile("nop");
}
enum { OUTERMOST_LINE = __LINE__ - 3 };

START_TEST(inlined_c_frames_have_the_lines_of_their_calls)
{
    outermost();
    look_up_entries();
    assert_frame(&frames[1], "innermost", __FILE__, INNERMOST_LINE, true);
    assert_frame(&frames[2], "middle", __FILE__, MIDDLE_LINE, true);
    assert_frame(&frames[3], "outermost", __FILE__, OUTERMOST_LINE, false);
    ck_assert(frames[1].from_c);

    uint64_t locations[2];
    ck_assert_uint_eq(lapse_locations(entries, 2, locations), 2);
    ck_assert_uint_eq(lapse_lookup(locations[1], frames, 2), 2);
    ck_assert_str_eq(frames[1].function, "outermost");
}

static const char *const PLUGINS[] = {FIXTURES "/plugin.so", FIXTURES "/plugin-compressed.so",
                                      FIXTURES "/split-sha1.so", FIXTURES "/split-none.so",
                                      FIXTURES "/namesake.so"};

static void record_through_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_LAZY);
    ck_assert_ptr_nonnull(plugin);
    void (*call_back)(void (*)(void)) = dlsym(plugin, "call_back");
    call_back(record);
    ck_assert_int_eq(dlclose(plugin), 0);
}

START_TEST(an_unloaded_library_keeps_its_names)
{
    record_through_plugin(PLUGINS[0]);
    look_up_entries();
    ck_assert_ptr_nonnull(frame_named("call_back"));
    ck_assert(frame_named("record")->library && !frame_named("call_back")->library);
    ck_assert_ptr_nonnull(frame_named("__libc_start_main"));
}

START_TEST(a_library_has_lines_and_demangled_names)
{
    record_through_plugin(PLUGINS[_i]);
    look_up_entries();
    assert_frame(&frames[1], "shapes::Circle::area(void (*)())", "plugin.c", 102, false);
}

START_TEST(a_debug_file_of_another_build_is_not_used)
{
    record_through_plugin((const char *[]){FIXTURES "/stale-sha1.so", FIXTURES "/stale-none.so"}[_i]);
    look_up_entries();
    assert_frame(frame_named("call_back"), "call_back", "stale-", 0, false);
}

START_TEST(a_debug_file_without_symbols_leaves_those_of_the_library)
{
    record_through_plugin(FIXTURES "/unlisted.so");
    uint64_t locations[MOST];
    const lapse_source_frame *found = NULL;
    ck_assert_uint_gt(lapse_locations(entries, entry_count, locations), 2);
    ck_assert_uint_eq(location_frames(locations[2], false, &found), 1);
    ck_assert_str_eq(found->function, "call_back");
}

START_TEST(inlined_functions_are_named_from_the_file_that_dwz_shares)
{
    record_through_plugin(FIXTURES "/sharing-4.so");
    look_up_entries();
    assert_frame(&frames[2], "by_string", "sharing-4.so", 0, true);
    assert_frame(&frames[3], "by_entry", "sharing-4.so", 0, true);
    assert_frame(&frames[4], "call_back", "sharing-4.so", 0, false);
}

START_TEST(without_the_shared_file_inlined_functions_take_no_other_name)
{
    record_through_plugin(FIXTURES "/sharing-5.so");
    look_up_entries();
    assert_frame(&frames[2], "call_back", "sharing-5.so", 0, false);
}

START_TEST(rust_functions_have_the_names_of_their_source)
{
    static const char *const NAMES[] = {"<r::part::Wheel<T> as r::part::Turn>::turn",
                                        "r::größe::{closure#5291}", "std::rt::lang_start_internal"};
    void *library = dlopen(FIXTURES "/rust.so", RTLD_LAZY);
    ck_assert_ptr_nonnull(library);
    void (*const *functions)(void (*)(void)) = dlsym(library, "functions");
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        functions[i](record);
        look_up_entries();
        ck_assert_str_eq(frames[1].function, NAMES[i]);
    }
}

START_TEST(a_library_that_was_replaced_gives_no_wrong_names)
{
    char path[PATH_MAX + 32];
    ck_assert_ptr_nonnull(realpath(FIXTURES, path));
    snprintf(path + strlen(path), 32, "/replaced-%d.so", (int)getpid());
    ck_assert_int_eq(symlink("plugin.so", path), 0);
    record_through_plugin(path);
    ck_assert(unlink(path) == 0 && symlink("optimized.so", path) == 0);
    look_up_entries();
    unlink(path);
    ck_assert_str_eq(frames[1].function, "(file replaced since it was loaded)");
}

static lapse_code register_object(const char *path)
{
    lapse_object object = object_file_map(path);
    object.sections = &(lapse_section){".text", TEXT_SECTION, MADE_UP_ADDRESS, TEXT_SIZE, true};
    object.section_count = 1;
    lapse_code code = 0;
    ck_assert_int_eq(lapse_code_register(&object, &code), LAPSE_OK);
    return code;
}

static void look_up_start_of(lapse_code code)
{
    for (entry_count = 0; entry_count < MOST; entry_count++)
        entries[entry_count] = (lapse_entry){MADE_UP_ADDRESS + entry_count, code, LAPSE_ENTRY_PC};
    look_up_entries();
    lapse_code_unregister(code);
}

START_TEST(generated_code_is_hosted_but_for_its_adapters)
{
    look_up_start_of(register_object(FIXTURES "/generated.o"));
    const lapse_source_frame *inner = frame_named("from_library"), *adapter = frame_named("lapse.adapter");
    assert_frame(inner, "from_library", "array.jl", 12, true);
    assert_frame(inner + 1, "outer", "/app/main.jl", 22, false);
    ck_assert_str_eq(inner->file, "array.jl");
    ck_assert(inner->library && !inner->from_c && !inner[1].library);
    ck_assert(adapter && adapter->from_c);
}

START_TEST(generated_code_without_debug_data_is_named_by_its_symbols)
{
    look_up_start_of(register_object(FIXTURES "/generated-bare.o"));
    assert_frame(&frames[0], "outer", "(generated code)", 0, false);
    ck_assert(!frames[0].from_c);
}

START_TEST(code_at_a_reused_address_keeps_its_own_frames)
{
    enum { OBJECTS = 100 };
    uint64_t words[OBJECTS];
    for (size_t i = 0; i < OBJECTS; i++) {
        lapse_code code = register_object(i % 2 ? FIXTURES "/generated-bare.o" : FIXTURES "/generated.o");
        ck_assert_uint_eq(
            lapse_locations(&(lapse_entry){MADE_UP_ADDRESS + 1, code, LAPSE_ENTRY_RETURN}, 1, &words[i]), 1);
        lapse_code_unregister(code);
    }
    ck_assert_uint_eq(words[0], MADE_UP_ADDRESS);
    for (size_t i = 0; i < OBJECTS; i++) {
        size_t count = lapse_lookup(words[i], frames, MOST);
        ck_assert_str_eq(frames[count - 1].function, "outer");
        ck_assert_int_eq(frames[count - 1].line == 0, i % 2);
    }
}

START_TEST(garbage_goes_and_markers_and_gaps_stay)
{
    lapse_function function = 0;
    ck_assert_int_eq(lapse_function_register("f", "REPL[3]", false, &function), LAPSE_OK);
    const lapse_entry made[] = {{0, 0, LAPSE_ENTRY_PC},
                                {UINT64_MAX, 0, LAPSE_ENTRY_RETURN},
                                {7, function, LAPSE_ENTRY_MARKER},
                                {7, function + 1000, LAPSE_ENTRY_MARKER},
                                {7, 0, LAPSE_ENTRY_GAP},
                                {7, UINT32_MAX, LAPSE_ENTRY_PC},
                                {7, function, 99}};
    memcpy(entries, made, sizeof made);
    entry_count = sizeof made / sizeof *made;
    look_up_entries();
    ck_assert_uint_eq(frame_count, 2);
    assert_frame(&frames[0], "f", "REPL[3]", 7, false);
    ck_assert(frames[0].interpreted);
    ck_assert_str_eq(frames[1].function, "[7 frames left out]");
    ck_assert_uint_eq(lapse_lookup(12345, frames, MOST), 0);
}

void add_lookup_tests(Suite *suite)
{
    TCase *tests = made_up_case(suite, "lookup");
    tcase_add_test(tests, an_unloaded_library_keeps_its_names);
    tcase_add_test(tests, generated_code_without_debug_data_is_named_by_its_symbols);
    tcase_add_test(tests, garbage_goes_and_markers_and_gaps_stay);
    tcase_add_loop_test(tests, a_debug_file_of_another_build_is_not_used, 0, 2);
    tcase_add_test(tests, a_library_that_was_replaced_gives_no_wrong_names);
    tcase_add_test(tests, a_debug_file_without_symbols_leaves_those_of_the_library);
    tcase_add_test(tests, inlined_functions_are_named_from_the_file_that_dwz_shares);
    tcase_add_test(tests, without_the_shared_file_inlined_functions_take_no_other_name);
    tcase_add_test(tests, rust_functions_have_the_names_of_their_source);
    tcase_add_test(tests, inlined_c_frames_have_the_lines_of_their_calls);
    tcase_add_loop_test(tests, a_library_has_lines_and_demangled_names, 0, sizeof PLUGINS / sizeof *PLUGINS);
    tcase_add_test(tests, generated_code_is_hosted_but_for_its_adapters);
    tcase_add_test(tests, code_at_a_reused_address_keeps_its_own_frames);
}
