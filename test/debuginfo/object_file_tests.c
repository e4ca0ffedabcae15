/* A file on disk may have been cut short or replaced since it was loaded. */
#include "runtime/debuginfo/shim_loader.h"
#include "runtime/objects/go_table.h"
#include "runtime/objects/image_files.h"
#include "runtime/objects/object_file.h"
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    DAMAGED_COPIES = 3000,
    DAMAGED_BYTES = 40,
    HEADERS_SIZE = 3000,
    SECTION_HEAD = 64,
    DWARF_FORMS = 0x2d
};

static size_t count_symbols_inside(const lapse_object *object)
{
    static arena memory;
    object_symbols symbols = {0};
    object_file_read_symbols(&memory, object, &symbols);
    const char *end = (const char *)object->bytes + object->size;
    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;
        if (name < (const char *)object->bytes || name + strlen(name) >= end)
            ck_abort_msg("a symbol's name is outside the file");
    }
    arena_free(&memory);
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
        ck_assert_uint_le(object_file_function_start(&damaged, (uint64_t)i * 2), (uint64_t)i * 2);
        go_table go;
        ck_assert(!go_table_find(&damaged, &go));
        object_file_stub_target(&damaged, &(object_symbols){0}, (uint64_t)i * 2);
        ck_assert_uint_eq(image_files_map_debug(&damaged, FIXTURES "/plugin.so").size, 0);
        free(bytes);
    }
}

static const char *const WITH_DWARF[] = {FIXTURES "/plugin.so", FIXTURES "/plugin-compressed.so",
                                         FIXTURES "/optimized.so"};

static size_t count_frames(const lapse_object *object, const object_symbols *symbols)
{
    const dwarf_shim *shim = shim_load();
    dwarf_reader *reader = shim->open(object, &(lapse_object){0}, NULL);
    const dwarf_frame *frames = NULL;
    size_t count = 0;
    for (size_t i = 0; reader && i < symbols->count; i++)
        count += shim->frames(reader, (symbols->items[i].start + symbols->items[i].end) / 2, &frames);
    shim->close(reader);
    return count;
}

/* Half of the damage is near the section's start, where its sizes and forms are declared. */
static void damage_debug_section(unsigned char *bytes, unsigned *seed)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff), *section = NULL;
    const char *names = (const char *)bytes + sections[header->e_shstrndx].sh_offset;
    do
        section = &sections[rand_r(seed) % header->e_shnum];
    while (strncmp(names + section->sh_name, ".debug_", strlen(".debug_")) != 0);
    size_t size = rand_r(seed) % 2 && section->sh_size > SECTION_HEAD ? SECTION_HEAD : section->sh_size;
    for (int left = 1 << rand_r(seed) % 5; left > 0; left--) {
        size_t at = section->sh_offset + (size_t)rand_r(seed) % size;
        int range = left % 2 ? UCHAR_MAX + 1 : DWARF_FORMS;
        bytes[at] = (unsigned char)(rand_r(seed) % range);
    }
}

START_TEST(damaged_debug_data_only_loses_lines)
{
    static arena memory;
    const lapse_object whole = object_file_map(WITH_DWARF[_i]);
    object_symbols symbols = {0};
    object_file_read_symbols(&memory, &whole, &symbols);
    const size_t frames = count_frames(&whole, &symbols);
    unsigned char *bytes = arena_resize(&memory, NULL, whole.size, 1);
    int losses = 0;
    for (unsigned i = 0, seed = 1; i < DAMAGED_COPIES; i++) {
        damage_debug_section(memcpy(bytes, whole.bytes, whole.size), &seed);
        losses += count_frames(&(lapse_object){.bytes = bytes, .size = whole.size}, &symbols) < frames;
    }
    ck_assert(losses > 0 && losses < DAMAGED_COPIES);
    arena_free(&memory);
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
    tcase_add_loop_test(tests, damaged_debug_data_only_loses_lines, 0,
                        sizeof WITH_DWARF / sizeof *WITH_DWARF);
}
