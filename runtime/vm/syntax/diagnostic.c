#include "runtime/vm/syntax/diagnostic.h"

#include "runtime/vm/error.h"
#include "runtime/vm/source.h"
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <utf8proc.h>

/* A long line is shown for this many bytes on each side of the place. */
enum { EXCERPT_REACH = 100 };

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool is_visible(utf8proc_int32_t point)
{
    utf8proc_category_t category = utf8proc_category(point);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
           category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP;
}

/* Returns the width that it takes on a terminal. */
static size_t add_escaped(Builder *text, const char *start, const char *end)
{
    size_t width = 0;
    while (start < end) {
        utf8proc_int32_t point = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)start, end - start, &point);
        if (size > 0 && is_visible(point)) {
            builder_add_bytes(text, start, size);
            width += utf8proc_charwidth(point);
            start += size;
            continue;
        }
        builder_add(text, *start == '\t' ? "    " : string_format("\\x%02x", (unsigned char)*start)->bytes);
        width += 4;
        start++;
    }
    return width;
}

static void add_excerpt(Builder *text, const char *line, const char *place, const char *line_end)
{
    const char *start = place - line > EXCERPT_REACH ? place - EXCERPT_REACH : line;
    const char *end = line_end - place > EXCERPT_REACH ? place + EXCERPT_REACH : line_end;
    while (start > line && start < place && is_continuation(*start))
        start++;
    while (end < line_end && end > place && is_continuation(*end))
        end--;
    const char *lead = start > line ? "\n    ..." : "\n    ";
    builder_add(text, lead);
    size_t indent = strlen(lead) - 1 + add_escaped(text, start, place);
    add_escaped(text, place, end);
    builder_add(text, end < line_end ? "...\n" : "\n");
    builder_add(text, string_format("%*s^", (int)indent, "")->bytes);
}

String *diagnostic_text(const Source *source, size_t offset, const char *message)
{
    const char *end = source->text + source->length, *place = source->text + offset, *line = source->text;
    while (offset == source->length && place > line && place[-1] == '\n')
        place--;
    size_t number = 1, column = 1;
    for (const char *at = line; at < place; at++) {
        column += !is_continuation(*at);
        if (*at == '\n') {
            number++;
            column = 1;
            line = at + 1;
        }
    }
    const char *line_end = memchr(place, '\n', end - place);
    String *heading = string_format("%s:%zu:%zu: %s", source->name->name, number, column, message);
    Builder text = {0};
    add_escaped(&text, heading->bytes, heading->bytes + heading->length);
    add_excerpt(&text, line, place, line_end ? line_end : end);
    return builder_string(&text);
}

void diagnostic_raise(const Source *source, size_t offset, const char *message)
{
    error_raise_message("ParseError", "%s", diagnostic_text(source, offset, message)->bytes);
}

void diagnostic_refuse(const Source *source, size_t offset, const char *feature)
{
    diagnostic_raise(source, offset, string_format("Lapse does not support %s", feature)->bytes);
}
