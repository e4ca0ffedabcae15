#include "cli/entry.h"

#include "runtime/vm/syntax/syntax.h"

#include <string.h>

/* Parsing after every line takes time in the square of an entry's length. So past this many lines,
 * an entry is not expected to end on an indented one. */
enum { LONG_ENTRY_LINES = 200 };

static size_t count_spaces(const char *line, size_t most)
{
    size_t count = 0;
    while (count < most && line[count] == ' ')
        count++;
    return count;
}

/* The length of the line's prompt with the spaces before it, or zero. */
static size_t prompt_width(const char *line, size_t length)
{
    static const char *const prompts[] = {ENTRY_PROMPT, "julia> "};
    size_t indent = count_spaces(line, length);
    for (size_t i = 0; i < sizeof prompts / sizeof *prompts; i++) {
        size_t width = strlen(prompts[i]);
        if (length - indent >= width && memcmp(line + indent, prompts[i], width) == 0)
            return indent + width;
    }
    return 0;
}

bool entry_add_line(Entry *entry, const char *line, size_t length)
{
    size_t start;
    if (entry->line_count++ == 0)
        start = entry->margin = prompt_width(line, length);
    else
        start = count_spaces(line, entry->margin);
    text_append(&entry->code, line + start, length - start);
    if (entry->line_count > LONG_ENTRY_LINES && (line[start] == ' ' || line[start] == '\t'))
        return false;
    return !syntax_is_incomplete(text_string(&entry->code), entry->code.count);
}

static Text transcript_code(const char *line, const char *end)
{
    Text code = {0};
    Entry entry = {0};
    while (line < end) {
        size_t length = (size_t)((const char *)memchr(line, '\n', (size_t)(end - line)) + 1 - line);
        if ((entry.line_count > 0 || prompt_width(line, length)) && entry_add_line(&entry, line, length)) {
            text_append(&code, entry.code.items, entry.code.count);
            entry = (Entry){0};
        }
        line += length;
    }
    text_append(&code, entry.code.items, entry.code.count);
    return code;
}

Text entry_pasted_code(Text pasted)
{
    const char *text = text_string(&pasted);
    size_t blank = strspn(text, " \n");
    if (!prompt_width(text + blank, pasted.count - blank))
        return pasted;
    if (text[pasted.count - 1] != '\n')
        LIST_PUSH(&pasted, '\n');
    return transcript_code(pasted.items, pasted.items + pasted.count);
}
