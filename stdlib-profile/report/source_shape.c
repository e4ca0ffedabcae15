/* Guesses from a source file's text: where a function starts and ends, and what the compiler wrote. */
#include "stdlib-profile/report/report.h"
#include "stdlib-profile/report/short_names.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_HEAD = 200 }; /* lines between a function's name and a sample in it */

static size_t indent_of(const source_lines *source, uint64_t line)
{
    const char *text = quotes_line(source, line);
    const size_t indent = strspn(text, " ");
    /* A brace on a line of its own belongs to the line above. */
    return text[0] && strcmp(text + indent, "{") != 0 ? indent : SIZE_MAX;
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return true;
    return false;
}

/* Debug data does not say where a function's text starts and ends, so this goes by indentation: it starts at
 * the nearest enclosing line that has its name. */
uint64_t source_shape_function_start(const source_lines *source, uint64_t line, const char *name)
{
    name = short_name_last_part(name);
    size_t indent = indent_of(source, line);
    for (uint64_t above = line - 1; line > 0 && above > 0 && line - above < LONGEST_HEAD && indent > 0;
         above--)
        if (indent_of(source, above) < indent) {
            if (has_word(quotes_line(source, above), name))
                return above;
            indent = indent_of(source, above);
        }
    return 0;
}

uint64_t source_shape_function_end(const source_lines *source, uint64_t start, uint64_t line)
{
    const size_t indent = indent_of(source, start);
    for (uint64_t next = line; next <= source->count; next++) {
        const char *text = quotes_line(source, next);
        if (indent_of(source, next) > indent) {
            line = text[0] ? next : line;
            continue;
        }
        /* A function without a closing line is followed by something else. */
        text += strspn(text, " ");
        return text[0] == '}' || (strncmp(text, "end", 3) == 0 && !is_in_word(text[3])) ? next : line;
    }
    return line;
}

bool source_shape_is_derived(const source_lines *source, uint64_t line)
{
    for (uint64_t above = line; above > 0 && line - above < LONGEST_HEAD; above--) {
        const char *text = quotes_line(source, above);
        if (has_word(text, "fn") || has_word(text, "derive"))
            return !has_word(text, "fn");
    }
    return false;
}

/* A class that is all on one line may have written its members itself. */
bool source_shape_is_implicit(const source_lines *source, uint64_t line)
{
    const char *text = quotes_line(source, line);
    return strstr(text, "= default") ||
           ((has_word(text, "struct") || has_word(text, "class")) && !strchr(text, '('));
}
