/* A file on disk may have been cut short or replaced since it was loaded. */
#include "runtime/debuginfo/object_file.h"
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#include <stdlib.h>
#include <string.h>

enum { DAMAGED_COPIES = 3000, DAMAGED_BYTES = 40, HEADERS_SIZE = 3000 };

static size_t count_symbols_inside(const lapse_object *object)
{
    static region memory;
    object_symbols symbols = {0};
    object_file_read_symbols(&memory, object, &symbols);
    const char *end = (const char *)object->bytes + object->size;
    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;
        if (name < (const char *)object->bytes || name + strlen(name) >= end)
            ck_abort_msg("a symbol's name is outside the file");
    }
    region_free(&memory);
    return symbols.count;
}

START_TEST(damaged_files_are_read_within_their_bounds)
{
    const lapse_object whole = object_file_map(FIXTURES "/plugin.so");
    ck_assert_uint_ge(count_symbols_inside(&whole), 2);
    ck_assert(object_file_has_dwarf(&whole));
    unsigned seed = 1;
    for (int i = 0; i < DAMAGED_COPIES; i++) {
        size_t size = i % 3 ? whole.size : (size_t)rand_r(&seed) % whole.size + 1;
        unsigned char *bytes = malloc(size);
        memcpy(bytes, whole.bytes, size);
        /* The section headers are at the end. */
        for (int j = 0; j < DAMAGED_BYTES; j++)
            bytes[size - 1 - (size_t)rand_r(&seed) % (j % 2 ? size : HEADERS_SIZE) % size] =
                (unsigned char)rand_r(&seed);
        const lapse_object damaged = {.bytes = bytes, .size = size};
        count_symbols_inside(&damaged);
        ck_assert_uint_eq(object_file_map_debug(&damaged).size, 0);
        free(bytes);
    }
}

START_TEST(what_is_no_object_file_has_no_symbols)
{
    const lapse_object object = object_file_map((const char *[]){FIXTURES, FIXTURES "/absent", __FILE__}[_i]);
    ck_assert_uint_eq(count_symbols_inside(&object), 0);
    ck_assert(!object_file_has_dwarf(&object));
}

void add_object_file_tests(Suite *suite)
{
    TCase *tests = made_up_case(suite, "object files");
    tcase_add_test(tests, damaged_files_are_read_within_their_bounds);
    tcase_add_loop_test(tests, what_is_no_object_file_has_no_symbols, 0, 3);
}
