/* The lines of a profile's source files, split once for each report. */
#include "stdlib-profile/report/report.h"

#include <string.h>

enum {
    TAB_WIDTH = 4,
    MOST_LISTED_FILES = 3,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static const char *clean_line(arena *memory, const char *start, const char *end)
{
    while (end > start && strchr("\r \t", end[-1]))
        end--;
    size_t tabs = 0, length = 0;
    for (const char *at = start; at < end; at++)
        tabs += *at == '\t';
    char *line = arena_allocate(memory, (size_t)(end - start) + tabs * TAB_WIDTH + 1, 1);
    for (const char *at = start; at < end; at++) {
        size_t run = *at == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;
        memset(line + length, *at == '\t' ? ' ' : *at, run);
        length += run;
    }
    return line;
}

static source_lines split_lines(arena *memory, const profile_source *source)
{
    source_lines lines = {0};
    if (!source)
        return lines;
    const char *start = source->text, *end = start + source->size;
    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        start += strlen(BYTE_ORDER_MARK);
    while (start < end) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        ARRAY_APPEND(memory, lines, clean_line(memory, start, newline ? newline : end));
        start = newline ? newline + 1 : end;
    }
    return lines;
}

static void note_problem(report *self, const profile_source *source)
{
    if (source->state == SOURCE_CHANGED)
        ARRAY_APPEND(&self->memory, self->changed_files, source->file);
    else if (source->state == SOURCE_CONFLICTING)
        ARRAY_APPEND(&self->memory, self->conflicting_files, source->file);
    else if (source->state == SOURCE_HASH_ONLY)
        ARRAY_APPEND(&self->memory, self->missing_files, source->file);
}

source_lines quotes_text_of(report *self, const char *file)
{
    uint32_t index = word_index_find(&self->quotes_by_file, (uintptr_t)file);
    if (index == NO_INDEX) {
        source_lines lines = split_lines(&self->memory, profile_source_of(self->profile, file));
        index = ARRAY_APPEND(&self->memory, self->quotes, lines);
        word_index_put(&self->memory, &self->quotes_by_file, (uintptr_t)file, index);
    }
    return self->quotes.items[index];
}

source_lines quotes_of(report *self, const char *file)
{
    const profile_source *source = profile_source_of(self->profile, file);
    if (!source || self->options->source == LAPSE_SOURCE_NONE)
        return (source_lines){0};
    if (word_index_find(&self->wanted_files, (uintptr_t)file) == NO_INDEX) {
        word_index_put(&self->memory, &self->wanted_files, (uintptr_t)file, 0);
        note_problem(self, source);
    }
    return quotes_text_of(self, file);
}

const char *quotes_line(const source_lines *source, uint64_t line)
{
    return line > 0 && line <= source->count ? source->items[line - 1] : "";
}

const char *quotes_list(report *self, file_list files)
{
    const char *text = "";
    const size_t listed = files.count < MOST_LISTED_FILES ? files.count : MOST_LISTED_FILES;
    for (size_t i = 0; i < listed; i++) {
        text = page_format(&self->out, "%s%s%.100s", text,
                           i == 0                 ? ""
                           : i + 1 == files.count ? " and "
                                                  : ", ",
                           places_base_name(files.items[i]));
    }
    return listed < files.count ? page_format(&self->out, "%s and %zu more", text, files.count - listed)
                                : text;
}

static void print_problem(report *self, const char *reason, file_list files)
{
    if (files.count == 0)
        return;
    page_text(&self->out, page_format(&self->out, "Not quoted, because the file %s: %s.", reason,
                                      quotes_list(self, files)));
    page_newline(&self->out);
}

void quotes_print_problems(report *self)
{
    print_problem(self, "has changed since it was profiled", self->changed_files);
    print_problem(self, "differs between the merged profiles", self->conflicting_files);
    print_problem(self, "was not found and the profile has only its hash", self->missing_files);
}
