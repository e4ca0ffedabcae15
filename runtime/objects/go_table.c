/* The layouts are those of pcHeader, moduledata, _func and inlinedCall in Go's runtime. */
#include "runtime/objects/go_table.h"
#include "runtime/objects/object_bytes.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t MAGIC_1_18 = 0xfffffff0, MAGIC_1_20 = 0xfffffff1;

typedef struct {
    uint32_t magic;
    uint8_t padding[2], instruction_bytes, pointer_bytes;
    uint64_t function_count, file_count, text, names, units, files, values, functions;
} table_header;

/* The words of moduledata, which the runtime starts from. */
enum {
    MODULE_HEADER,
    MODULE_NAMES,
    MODULE_TEXT = 22,
    MODULE_DATA_1_18 = 38,
    MODULE_DATA_1_20 = 40,
    MODULE_WORDS
};

/* Offsets in a function's record. Go 1.20 put four more bytes before the last two. */
enum { RECORD_NAME = 4, RECORD_SIZES = 16, RECORD_FILES = 20, RECORD_LINES = 24, RECORD_TABLE_COUNT = 28 };
enum { RECORD_UNIT = 32, RECORD_FLAGS_1_18 = 36, RECORD_END_1_18 = 40 };
/* Two arrays follow the record: more tables of values, and offsets into the function data. */
enum { TABLE_OF_INLINED_CALLS = 2, DATA_OF_INLINED_CALLS = 3 };

/* ---- Finding the table ---- */

/* From an address to the end of its section. An external linker merges Go's sections into its own. */
static lapse_object constant_data_at(const lapse_object *image, uint64_t address)
{
    static const char *const NAMES[] = {".gopclntab", ".data.rel.ro.gopclntab", ".rodata", ".data.rel.ro"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const object_section section = object_file_section(image, NAMES[i]);
        const uint64_t offset = address - section.address;
        if (offset < section.stored.size)
            return (lapse_object){.bytes = (const char *)section.stored.bytes + offset,
                                  .size = section.stored.size - offset};
    }
    return (lapse_object){0};
}

static bool read_module(const lapse_object *image, const uint64_t *module, go_table *table)
{
    table_header header;
    /* The names come just after the header. Checking that first spares nearly every word a search. */
    const uint64_t names = module[MODULE_NAMES] - module[MODULE_HEADER];
    if (names < sizeof header || names > 2 * sizeof header || !module[MODULE_TEXT])
        return false;
    const lapse_object bytes = constant_data_at(image, module[MODULE_HEADER]);
    if (!object_read(&bytes, 0, &header, sizeof header) ||
        (header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) ||
        header.pointer_bytes != sizeof(uint64_t) || header.names != names ||
        header.function_count > bytes.size)
        return false;
    const bool is_1_20 = header.magic == MAGIC_1_20;
    *table = (go_table){bytes,
                        constant_data_at(image, module[is_1_20 ? MODULE_DATA_1_20 : MODULE_DATA_1_18]),
                        module[MODULE_TEXT],
                        header.function_count,
                        header.names,
                        header.units,
                        header.files,
                        header.values,
                        header.functions,
                        header.instruction_bytes,
                        is_1_20};
    return true;
}

/* No symbol of a stripped program says where moduledata is, so each place in its section is tried. */
bool go_table_find(const lapse_object *image, go_table *table)
{
    object_section section = object_file_section(image, ".go.module");
    if (!section.size)
        section = object_file_section(image, ".noptrdata");
    uint64_t *words = section.size && !section.compression ? malloc(section.size) : NULL;
    if (!words)
        return false;
    object_file_relocate(image, &section, memcpy(words, section.stored.bytes, section.size));
    bool found = false;
    for (size_t i = 0; !found && i + MODULE_WORDS <= section.size / sizeof *words; i++)
        found = read_module(image, words + i, table);
    free(words);
    return found;
}

/* ---- Reading it ---- */

static uint32_t number_at(const lapse_object *bytes, uint64_t offset)
{
    uint32_t number = UINT32_MAX;
    object_read(bytes, offset, &number, sizeof number);
    return number;
}

static uint32_t field(const go_table *table, const go_function *function, uint64_t offset)
{
    return number_at(&table->table, function->record + offset);
}

static const char *text_at(const go_table *table, uint64_t offset)
{
    const char *text = object_string(&table->table, offset);
    return text ? text : "";
}

static uint32_t read_varint(const go_table *table, uint64_t *offset)
{
    uint32_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift += 7) {
        if (shift >= 32 || !object_read(&table->table, (*offset)++, &byte, 1))
            return 0;
        value |= (uint32_t)(byte & 0x7f) << shift;
    }
    return value;
}

/* A table of values is a run of pairs: a change of the value, and the number of instructions that have it. */
static int32_t value_at(const go_table *table, const go_function *function, uint64_t field_offset,
                        uint64_t address)
{
    const uint32_t start = field(table, function, field_offset);
    uint64_t offset = table->values + start, end = function->start;
    uint32_t value = UINT32_MAX;
    for (bool is_first = true; start; is_first = false) {
        const uint32_t change = read_varint(table, &offset);
        if (!change && !is_first)
            break;
        value += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)read_varint(table, &offset) * table->instruction_bytes;
        if (address < end)
            return (int32_t)value;
    }
    return -1;
}

static uint64_t added_in_1_20(const go_table *table)
{
    return table->is_1_20 ? sizeof(uint32_t) : 0;
}

/* The index has a pair for each function, its start and its record, and then the end of the last. */
static bool find_function(const go_table *table, uint64_t address, go_function *function)
{
    const uint64_t offset = address - table->text, pair_size = 2 * sizeof(uint32_t);
    uint64_t low = 0, high = table->function_count + 1;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (number_at(&table->table, table->functions + middle * pair_size) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || low > table->function_count)
        return false;
    const uint64_t pair = table->functions + (low - 1) * pair_size;
    function->start = table->text + number_at(&table->table, pair);
    function->record = table->functions + number_at(&table->table, pair + sizeof(uint32_t));
    function->name = text_at(table, table->names + field(table, function, RECORD_NAME));
    function->flags = field(table, function, RECORD_FLAGS_1_18 + added_in_1_20(table)) >> 8 & 0xff;
    /* Go's linker also lists the C functions that it has linked, without any values. */
    return function->name[0] && field(table, function, RECORD_SIZES);
}

/* A signal handler returns to the start of a function, and a return address is looked up one byte earlier.
 * That byte is padding, which has no values. */
bool go_table_function(const go_table *table, uint64_t address, go_function *function)
{
    return (find_function(table, address, function) && go_table_frame_size(table, function, address) >= 0) ||
           (find_function(table, address + 1, function) && function->start == address + 1);
}

int32_t go_table_frame_size(const go_table *table, const go_function *function, uint64_t address)
{
    return value_at(table, function, RECORD_SIZES, address);
}

static void read_inlined_call(const go_table *table, const go_function *function, uint64_t address,
                              go_frame *frame)
{
    const uint64_t tables = RECORD_END_1_18 + added_in_1_20(table),
                   table_count = field(table, function, RECORD_TABLE_COUNT);
    const uint32_t data_count = field(table, function, RECORD_FLAGS_1_18 + added_in_1_20(table)) >> 24;
    if (table_count <= TABLE_OF_INLINED_CALLS || data_count <= DATA_OF_INLINED_CALLS)
        return;
    const int32_t index =
        value_at(table, function, tables + TABLE_OF_INLINED_CALLS * sizeof(uint32_t), address);
    if (index < 0)
        return;
    const uint64_t tree =
        field(table, function, tables + (table_count + DATA_OF_INLINED_CALLS) * sizeof(uint32_t));
    /* In both layouts the offset of the call follows that of the name. */
    const uint64_t name = table->is_1_20 ? tree + (uint64_t)index * 16 + 4 : tree + (uint64_t)index * 20 + 12;
    frame->function = text_at(table, table->names + number_at(&table->function_data, name));
    frame->caller = function->start + number_at(&table->function_data, name + sizeof(uint32_t));
}

go_frame go_table_frame(const go_table *table, const go_function *function, uint64_t address)
{
    const int32_t file = value_at(table, function, RECORD_FILES, address),
                  line = value_at(table, function, RECORD_LINES, address);
    const uint64_t place =
        table->units + (field(table, function, RECORD_UNIT) + (uint64_t)file) * sizeof(uint32_t);
    go_frame frame = {function->name,
                      file < 0 ? "" : text_at(table, table->files + number_at(&table->table, place)),
                      line < 0 ? 0 : (uint32_t)line, 0};
    read_inlined_call(table, function, address, &frame);
    return frame;
}
