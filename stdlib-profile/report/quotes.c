/* The lines of a profile's source files, split once for each report. */
#include "stdlib-profile/report/report.h"

#include <string.h>

enum { TAB_WIDTH = 4 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static const char *clean_line(region *memory, const char *start, const char *end)
{
    while (end > start && strchr("\r \t", end[-1]))
        end--;
    size_t tabs = 0, length = 0;
    for (const char *at = start; at < end; at++)
        tabs += *at == '\t';
    char *line = region_allocate(memory, (size_t)(end - start) + tabs * TAB_WIDTH + 1, 1);
    for (const char *at = start; at < end; at++) {
        size_t run = *at == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;
        memset(line + length, *at == '\t' ? ' ' : *at, run);
        length += run;
    }
    return line;
}

static source_lines split_lines(region *memory, const profile_source *source)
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

source_lines quotes_of(report *self, const char *file)
{
    uint32_t index = word_index_find(&self->quotes_by_file, (uintptr_t)file);
    if (index == NO_INDEX) {
        source_lines lines = split_lines(&self->memory, profile_source_of(self->profile, file));
        index = ARRAY_APPEND(&self->memory, self->quotes, lines);
        word_index_put(&self->memory, &self->quotes_by_file, (uintptr_t)file, index);
    }
    return self->quotes.items[index];
}

const char *quotes_line(const source_lines *source, uint64_t line)
{
    return line > 0 && line <= source->count ? source->items[line - 1] : "";
}
