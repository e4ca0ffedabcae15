/* The tables are copies, because a mapping would fault once its file was cut short. They last for good, as
 * the record of an image does. */
#include "runtime/objects/image_files.h"
#include "runtime/objects/object_file.h"
#include "runtime/support/sort.h"
#include "runtime/unwind/eh-frame.h"
#include "runtime/unwind/file-rules.h"
#include "runtime/unwind/go-rules.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* .debug_frame has no index of its own. */
typedef struct {
    uint64_t start;
    uintptr_t record;
} indexed_function;

/* No entry is shorter. */
enum { SHORTEST_ENTRY = 24 };

typedef struct file_rules {
    go_table go;
    code_record frames; /* stands for .debug_frame, which is its resident part */
    indexed_function *functions;
    size_t function_count;
} file_rules;

/* Null if it is corrupt, or memory ran out. */
static uint8_t *copy_section(const object_section *section)
{
    uint8_t *copy = section->size ? malloc(section->size) : NULL;
    uLongf size = section->size;
    if (copy && section->compression == SECTION_PLAIN)
        return memcpy(copy, section->stored.bytes, size);
    if (copy && uncompress(copy, &size, section->stored.bytes, section->stored.size) == Z_OK &&
        size == section->size)
        return copy;
    free(copy);
    return NULL;
}

/* The linker leaves the entries of code that it dropped at zero. */
static void index_frames(file_rules *self)
{
    const address_range section = self->frames.resident.range;
    const size_t most = (section.high - section.low) / SHORTEST_ENTRY + 1;
    self->functions = malloc(2 * most * sizeof *self->functions);
    dwarf_cursor cursor;
    eh_entry entry = {0};
    for (uintptr_t record = section.low, next; self->functions && record && self->function_count < most;
         record = next)
        if (debug_frame_read(&cursor, &self->frames, record, &entry, &next) && entry.function.low)
            self->functions[self->function_count++] = (indexed_function){entry.function.low, record};
    if (self->functions)
        sort_by_key(self->functions, self->functions + most, self->function_count, sizeof *self->functions);
}

static bool load_frames(file_rules *self, const lapse_object *file)
{
    static const file_layout no_segments;
    const object_section section = object_file_section(file, ".debug_frame");
    const uint8_t *copy = copy_section(&section);
    if (!copy)
        return false;
    self->frames = (code_record){.resident = {{(uintptr_t)copy, (uintptr_t)copy + section.size}, copy},
                                 .layout = &no_segments};
    index_frames(self);
    return true;
}

static void load_tables(file_rules *self, const lapse_object *image, const char *path)
{
    go_table go;
    if (go_table_find(image, &go)) {
        go.table.bytes = copy_section(&(object_section){go.table, .size = go.table.size});
        go.function_data = (lapse_object){0};
        self->go = go;
    } else if (!load_frames(self, image)) {
        lapse_object debug_file = image_files_map_debug(image, path);
        load_frames(self, &debug_file);
        object_file_unmap(&debug_file);
    }
}

void file_rules_load(code_record *code, uintptr_t address)
{
    const code_description *description = &code->description;
    address_range function;
    if (code->file_rules || description->generated || rules_function_extent(code, address, &function))
        return;
    code->file_rules = calloc(1, sizeof *code->file_rules);
    lapse_object image = description->object.bytes ? description->object : object_file_map(description->path);
    if (code->file_rules && !image_files_is_replaced(&image, description->head))
        load_tables(code->file_rules, &image, description->path);
    if (!description->object.bytes)
        object_file_unmap(&image);
}

bool file_rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    const file_rules *self = code->file_rules;
    if (!self)
        return false;
    address -= code->description.bias;
    if (self->go.table.bytes)
        return go_rule(&self->go, address, rule);
    const size_t count =
        sorted_count_up_to(self->functions, self->function_count, sizeof *self->functions, address);
    return count && rules_read_debug_frame(&self->frames, self->functions[count - 1].record, address, rule);
}

bool file_rules_are_go(const code_record *code)
{
    return code->file_rules && code->file_rules->go.table.bytes;
}
