#include "stdlib-profile/html/excerpts.h"

#include "stdlib-profile/writing/writing.h"

/* As in source.js. */
enum { CONTEXT_LINES = 6 };

typedef struct {
    const char *file;
    source_lines lines;
    bool *is_held; /* by line number */
    bool is_library;
} excerpt;

typedef ARRAY_OF(excerpt) excerpt_list;

static void hold_around(excerpt *part, uint64_t line, const char *plain_name)
{
    const uint64_t start = source_shape_function_start(&part->lines, line, plain_name);
    const uint64_t first = start ? start : line,
                   last = start ? source_shape_function_end(&part->lines, start, line) : line;
    for (uint64_t near = line - first > CONTEXT_LINES ? line - CONTEXT_LINES : first;
         near <= last && near <= line + CONTEXT_LINES && near <= part->lines.count; near++)
        part->is_held[near] = true;
}

/* In a comparison the labels' strings are not those of the quoted profile, so files are found by name. */
static excerpt_list find_excerpts(const page_tables *tables)
{
    report *owner = tables->owner;
    const lapse_profile *quoted = owner->profile;
    interner files = {0};
    excerpt_list parts = {0};
    for (size_t i = 0; i < quoted->sources.count; i++) {
        interner_string(&owner->memory, &files, quoted->sources.items[i].file);
        ARRAY_APPEND(&owner->memory, parts, (excerpt){.file = quoted->sources.items[i].file});
    }
    for (size_t i = 0; i < tables->lines.all.count; i++) {
        const page_line *line = tables_line_at(tables, i);
        const row_label *label = &owner->labels.items[tables->functions.items[line->function]];
        if (!line->number || line->is_earlier)
            continue;
        uint32_t index = interner_add(&owner->memory, &files, label->file, strlen(label->file));
        if (index >= parts.count)
            continue;
        excerpt *part = &parts.items[index];
        part->lines = quotes_of(owner, part->file);
        part->is_library = label->library;
        if (line->number > part->lines.count)
            continue;
        if (!part->is_held)
            part->is_held = arena_zeroed(&owner->memory, part->lines.count + 1, sizeof(bool));
        hold_around(part, line->number, label->plain_name);
    }
    return parts;
}

/* Returns the number of lines. */
static size_t write_excerpt(report *owner, const excerpt *part, bool is_first)
{
    size_t count = 0;
    writing_string(owner, is_first ? "[" : ",\n[", part->file);
    for (uint64_t line = 1; line <= part->lines.count; line++)
        if (part->is_held[line]) {
            writing_number(owner, count++ ? ",[" : ",[[", line);
            writing_string(owner, ",", quotes_line(&part->lines, line));
            writing_raw(owner, "]");
        }
    writing_raw(owner, "]]");
    return count;
}

void excerpts_write(const page_tables *tables)
{
    report *owner = tables->owner;
    const lapse_profile *reported = owner->profile;
    owner->profile = tables->changes ? tables->changes->sides[AFTER] : reported;
    const excerpt_list parts = find_excerpts(tables);
    owner->profile = reported;
    file_list files = {0};
    size_t lines = 0;
    writing_raw(owner, ",\n\"sources\":[");
    /* The notice names only the first few files, so the user's own come before the library's. */
    for (int library = 0; library <= 1; library++)
        for (size_t i = 0; i < parts.count; i++)
            if (parts.items[i].is_held && parts.items[i].is_library == library) {
                lines += write_excerpt(owner, &parts.items[i], files.count == 0);
                ARRAY_APPEND(&owner->memory, files, parts.items[i].file);
            }
    writing_raw(owner, "]");
    if (lines)
        owner->notice = page_format(&owner->out, "The page holds %zu line%s of source from %s.", lines,
                                    lines == 1 ? "" : "s", quotes_list(owner, files));
}
