/* The program is run once, and its state is kept at every few rows. A lookup runs it again from there. */
#include "runtime/debuginfo/shim/lines.h"

#include <stdio.h>

enum { LNS_EXTENDED, LNS_COPY, LNS_ADVANCE_PC, LNS_ADVANCE_LINE, LNS_SET_FILE };
enum { LNS_CONST_ADD_PC = 8, LNS_FIXED_ADVANCE_PC };
enum { LNE_END_SEQUENCE = 1, LNE_SET_ADDRESS };
enum { LNCT_PATH = 1, LNCT_DIRECTORY_INDEX };
enum { ROWS_BETWEEN_STATES = 64, MOST_COLUMNS = 16, LAST_OPCODE = 255 };

typedef struct {
    const char *name;
    uint64_t directory;
    const char *path; /* null until it is needed */
} listed_file;

typedef ARRAY_OF(listed_file) file_list;

typedef struct {
    uint64_t at, address; /* `at` is the offset of the next instruction */
    source_place place;
    bool ends_sequence;
} line_state;

typedef struct unit_lines {
    dwarf_format format;
    uint64_t start, end; /* of the instructions */
    unsigned instruction_size, line_range, opcode_base;
    int line_base;
    uint8_t operand_counts[LAST_OPCODE + 1];
    const char *compilation_directory;
    file_list directories, files;
    ARRAY_OF(line_state) states;
    spans stretches; /* each value is the position of the state at its start */
    bool has_run;
} unit_lines;

/* ---- The header ---- */

/* From version 5 on, a list starts by saying which columns it has. */
static void read_list(dwarf_unit *unit, cursor *from, file_list *list)
{
    uint64_t contents[MOST_COLUMNS], forms[MOST_COLUMNS];
    const uint64_t columns = cursor_number(from, 1);
    if (columns > MOST_COLUMNS)
        return cursor_fail(from);
    for (uint64_t i = 0; i < columns; i++) {
        contents[i] = cursor_uleb128(from);
        forms[i] = cursor_uleb128(from);
    }
    for (uint64_t left = cursor_uleb128(from); left && !from->failed && dwarf_file_allows_more(unit->file);
         left--) {
        listed_file next = {.name = ""};
        for (uint64_t i = 0; i < columns; i++) {
            const dwarf_value value = value_read(from, unit->lines->format, forms[i]);
            if (contents[i] == LNCT_PATH)
                next.name = value.form == FORM_STRING ? section_string(from->section, value.number)
                                                      : value_string(unit, value);
            else if (contents[i] == LNCT_DIRECTORY_INDEX)
                next.directory = value.number;
        }
        ARRAY_APPEND(unit->file->memory, *list, next);
    }
}

/* Before that, a list is counted from one, and ends with an empty name. */
static void read_old_list(dwarf_unit *unit, cursor *from, file_list *list, bool is_of_files)
{
    ARRAY_APPEND(unit->file->memory, *list, (listed_file){.name = ""});
    for (const char *name; *(name = cursor_string(from)) && dwarf_file_allows_more(unit->file);) {
        ARRAY_APPEND(unit->file->memory, *list,
                     (listed_file){name, is_of_files ? cursor_uleb128(from) : 0, NULL});
        for (int i = 0; is_of_files && i < 2; i++) /* its time and its size */
            cursor_uleb128(from);
    }
}

static void read_header(dwarf_unit *unit, unit_lines *lines, cursor *from)
{
    lines->format = unit->format;
    lines->format.offset_size = cursor_enter(from);
    const unsigned version = lines->format.version = (unsigned)cursor_number(from, 2);
    cursor_take(from, version >= 5 ? 2 : 0);
    const uint64_t header_size = cursor_number(from, lines->format.offset_size);
    lines->start = from->at + header_size;
    lines->instruction_size = (unsigned)cursor_number(from, 1);
    cursor_take(from, version >= 4 ? 2 : 1);
    lines->line_base = (int)(cursor_number(from, 1) ^ 0x80) - 0x80;
    lines->line_range = (unsigned)cursor_number(from, 1);
    lines->opcode_base = (unsigned)cursor_number(from, 1);
    for (unsigned i = 1; i < lines->opcode_base; i++)
        lines->operand_counts[i] = (uint8_t)cursor_number(from, 1);
    if (version >= 5) {
        read_list(unit, from, &lines->directories);
        read_list(unit, from, &lines->files);
    } else {
        read_old_list(unit, from, &lines->directories, false);
        read_old_list(unit, from, &lines->files, true);
    }
    lines->end = from->failed || !lines->line_range || !lines->opcode_base ? 0 : from->end;
}

static unit_lines *lines_of(dwarf_unit *unit)
{
    dwarf_entry root;
    if (unit->lines)
        return unit->lines;
    unit->lines = arena_allocate(unit->file->memory, 1, sizeof *unit->lines);
    if (entry_at(unit, unit->root, &root) && entry_has(&root, AT_STMT_LIST)) {
        cursor from = cursor_at(&unit->file->sections[DEBUG_LINE], entry_number(&root, AT_STMT_LIST));
        unit->lines->compilation_directory = entry_string(&root, AT_COMP_DIR);
        read_header(unit, unit->lines, &from);
    }
    return unit->lines;
}

/* ---- Paths ---- */

/* Drops each `.`, and with `drops_parents` each `..` along with the directory before it. */
static void simplify(char *path, bool drops_parents)
{
    char *const start = path + (path[0] == '/');
    char *end = start;
    size_t depth = 0, size = 0;
    for (const char *part = start; *part; part += size + (part[size] == '/')) {
        size = strcspn(part, "/");
        const bool is_parent = drops_parents && size == 2 && strncmp(part, "..", size) == 0;
        if (is_parent && depth) {
            while (end > start && *--end != '/')
                continue;
            depth--;
        } else if (size > 1 ? !is_parent || start == path : size && part[0] != '.') {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, part, size) + size;
            depth += !is_parent;
        }
    }
    *end = '\0';
}

static const char *joined_path(dwarf_unit *unit, const listed_file *file)
{
    const unit_lines *lines = unit->lines;
    const bool has_directory = file->name[0] != '/' && file->directory < lines->directories.count;
    const char *directory = has_directory ? lines->directories.items[file->directory].name : "";
    /* From version 5 on, the first directory is that of the compilation. */
    const bool is_whole =
        file->name[0] == '/' || directory[0] == '/' || (lines->format.version >= 5 && !file->directory);
    const char *root = is_whole ? "" : lines->compilation_directory;
    const size_t size = strlen(root) + strlen(directory) + strlen(file->name) + sizeof "//";
    char *path = arena_allocate(unit->file->memory, size, 1);
    snprintf(path, size, "%s%s%s%s%s", root, *root ? "/" : "", directory, *directory ? "/" : "", file->name);
    simplify(path, unit->file->is_linked);
    return path;
}

const char *lines_file(dwarf_unit *unit, uint64_t number)
{
    const unit_lines *lines = lines_of(unit->skeleton);
    listed_file *file = number < lines->files.count ? &lines->files.items[number] : NULL;
    if (!file || !file->name[0])
        return "";
    if (!file->path)
        file->path = joined_path(unit->skeleton, file);
    return file->path;
}

/* ---- The program ---- */

static void run_extended(cursor *from, line_state *state)
{
    const uint64_t size = cursor_uleb128(from), opcode = size ? cursor_number(from, 1) : 0;
    if (opcode == LNE_SET_ADDRESS && size <= 1 + sizeof state->address)
        state->address = cursor_number(from, (unsigned)size - 1);
    else if (size)
        cursor_take(from, size - 1);
    state->ends_sequence = opcode == LNE_END_SEQUENCE;
}

static void run_standard(const unit_lines *lines, cursor *from, unsigned opcode, line_state *state)
{
    if (opcode == LNS_EXTENDED)
        run_extended(from, state);
    else if (opcode == LNS_ADVANCE_PC)
        state->address += cursor_uleb128(from) * lines->instruction_size;
    else if (opcode == LNS_ADVANCE_LINE)
        state->place.line += (uint32_t)cursor_leb128(from, true);
    else if (opcode == LNS_SET_FILE)
        state->place.file = cursor_uleb128(from);
    else if (opcode == LNS_CONST_ADD_PC)
        state->address +=
            (uint64_t)((LAST_OPCODE - lines->opcode_base) / lines->line_range) * lines->instruction_size;
    else if (opcode == LNS_FIXED_ADVANCE_PC)
        state->address += cursor_number(from, 2);
    else
        for (unsigned left = lines->operand_counts[opcode]; left > 0; left--)
            cursor_uleb128(from);
}

/* Runs up to the next row. False at the program's end. */
static bool next_row(const unit_lines *lines, cursor *from, line_state *state)
{
    if (state->ends_sequence)
        *state = (line_state){.place = {1, 1}};
    while (cursor_has_more(from)) {
        const unsigned opcode = (unsigned)cursor_number(from, 1), special = opcode - lines->opcode_base;
        if (opcode >= lines->opcode_base) {
            state->address += (uint64_t)(special / lines->line_range) * lines->instruction_size;
            state->place.line += (uint32_t)(lines->line_base + (int)(special % lines->line_range));
        } else {
            run_standard(lines, from, opcode, state);
        }
        state->at = from->at;
        if (opcode >= lines->opcode_base || opcode == LNS_COPY || state->ends_sequence)
            return !from->failed;
    }
    return false;
}

static void run_program(dwarf_file *file, unit_lines *lines)
{
    cursor from = cursor_over(&file->sections[DEBUG_LINE], lines->start, lines->end);
    line_state row = {.ends_sequence = true}, first = row;
    bool is_dropped = false;
    for (size_t rows = 0; next_row(lines, &from, &row); rows = row.ends_sequence ? 0 : rows + 1) {
        if (rows == 0)
            is_dropped = file->is_linked && (!row.address || row.address >= UINT64_MAX - 1);
        if (is_dropped || (rows % ROWS_BETWEEN_STATES && !row.ends_sequence))
            continue;
        if (rows && dwarf_file_allows_more(file)) {
            ranges_add(file, &lines->stretches, (span){first.address, row.address, lines->states.count, 0});
            ARRAY_APPEND(file->memory, lines->states, first);
        }
        first = row;
    }
    spans_sort(file->memory, &lines->stretches);
    lines->has_run = true;
}

bool lines_at(dwarf_unit *unit, uint64_t address, source_place *place)
{
    dwarf_file *file = unit->skeleton->file;
    unit_lines *lines = lines_of(unit->skeleton);
    if (!lines->has_run)
        run_program(file, lines);
    const span *stretch = spans_find(&lines->stretches, address);
    if (!stretch)
        return false;
    line_state row = lines->states.items[stretch->value];
    cursor from = cursor_over(&file->sections[DEBUG_LINE], row.at, lines->end);
    do
        *place = row.place;
    while (next_row(lines, &from, &row) && row.address <= address && !row.ends_sequence);
    return true;
}
