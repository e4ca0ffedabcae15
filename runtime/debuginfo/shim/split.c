#include "runtime/debuginfo/shim/split.h"

#include <stdio.h>

/* The columns of a package's index. GNU's version 2 has macros where version 5 has range lists. */
enum { SECT_INFO = 1, SECT_ABBREV = 3, SECT_STR_OFFSETS = 6, SECT_RNGLISTS = 8, MOST_COLUMNS = 16 };

/* The path is the first `size` bytes of `start`, and then the other two parts. */
static split_file *open_file(split_files *files, arena *memory, const char *start, size_t size,
                             const char *middle, const char *end)
{
    const size_t room = size + strlen(middle) + strlen(end) + 1;
    char *path = arena_allocate(memory, room, 1);
    snprintf(path, room, "%.*s%s%s", (int)size, start, middle, end);
    split_file *file = arena_allocate(memory, 1, sizeof *file);
    *file = (split_file){.next = files->all, .object = object_file_map(path)};
    files->all = file;
    dwarf_file_open(memory, &file->dwarf, &file->object, FILE_SPLIT);
    return file;
}

static bool read_split(split_file *file, const unit_parts *parts, const dwarf_unit *skeleton,
                       dwarf_unit *unit)
{
    dwarf_entry root;
    return unit_read(&file->dwarf, parts, unit, &root) && unit->split_id == skeleton->split_id;
}

static uint64_t number_at(dwarf_section *index, uint64_t offset, unsigned size)
{
    cursor from = cursor_at(index, offset);
    return cursor_number(&from, size);
}

/* After its header the index has a hash table of ids, the row of each, the columns' names, and the rows. */
static bool find_in_package(split_file *package, const dwarf_unit *skeleton, dwarf_unit *unit)
{
    dwarf_section *index = &package->index;
    const uint64_t id = skeleton->split_id, columns = number_at(index, 4, 4), slots = number_at(index, 12, 4);
    const uint64_t ids = 16, rows = ids + 8 * slots, names = rows + 4 * slots;
    if (columns > MOST_COLUMNS || names > index->size)
        return false;
    for (uint64_t tried = 0, slot = id; tried < slots; tried++, slot += id >> 32 | 1) {
        slot &= slots - 1;
        const uint64_t row = number_at(index, rows + 4 * slot, 4);
        if (!row)
            return false;
        if (number_at(index, ids + 8 * slot, 8) != id)
            continue;
        uint64_t offsets[MOST_COLUMNS] = {0};
        for (uint64_t i = 0; i < columns; i++)
            offsets[number_at(index, names + 4 * i, 4) % MOST_COLUMNS] =
                number_at(index, names + 4 * (row * columns + i), 4);
        const unit_parts parts = {{[DEBUG_INFO] = offsets[SECT_INFO],
                                   [DEBUG_ABBREV] = offsets[SECT_ABBREV],
                                   [DEBUG_STR_OFFSETS] = offsets[SECT_STR_OFFSETS],
                                   [DEBUG_RNGLISTS] = offsets[SECT_RNGLISTS]}};
        return read_split(package, &parts, skeleton, unit);
    }
    return false;
}

/* Units of types may come first. */
static bool find_in_file(split_file *file, const dwarf_unit *skeleton, dwarf_unit *unit)
{
    for (unit_parts parts = {0}; parts.of[DEBUG_INFO] < file->dwarf.sections[DEBUG_INFO].size;
         parts.of[DEBUG_INFO] = unit->end)
        if (read_split(file, &parts, skeleton, unit))
            return true;
    return false;
}

/* A .dwo file is where the compiler left it, or else beside the program. */
static bool find_unit(split_files *files, const dwarf_entry *root, dwarf_unit *unit)
{
    arena *memory = root->unit->file->memory;
    const char *name = entry_string(root, AT_DWO_NAME), *program = files->program;
    if (!files->package) {
        files->package = open_file(files, memory, program, strlen(program), ".dwp", "");
        section_open(&files->package->index, &files->package->object, ".debug_cu_index");
    }
    const char *directory = name[0] == '/' ? "" : entry_string(root, AT_COMP_DIR);
    const char *slash = strrchr(program, '/'), *last_slash = strrchr(name, '/');
    return find_in_package(files->package, root->unit, unit) ||
           find_in_file(open_file(files, memory, directory, strlen(directory), *directory ? "/" : "", name),
                        root->unit, unit) ||
           (slash && find_in_file(open_file(files, memory, program, (size_t)(slash - program), "/",
                                            last_slash ? last_slash + 1 : name),
                                  root->unit, unit));
}

dwarf_unit *split_unit(split_files *files, dwarf_unit *skeleton)
{
    dwarf_entry root;
    if (skeleton->split)
        return skeleton->split;
    skeleton->split = skeleton;
    if (!files->program || !entry_at(skeleton, skeleton->root, &root) || !entry_has(&root, AT_DWO_NAME))
        return skeleton;
    dwarf_unit *unit = arena_allocate(skeleton->file->memory, 1, sizeof *unit);
    if (find_unit(files, &root, unit)) {
        unit->skeleton = skeleton;
        skeleton->split = unit;
    }
    return skeleton->split;
}

void split_close(split_files *files)
{
    for (split_file *file = files->all; file; file = file->next) {
        dwarf_file_close(&file->dwarf);
        section_close(&file->index);
        object_file_unmap(&file->object);
    }
}
