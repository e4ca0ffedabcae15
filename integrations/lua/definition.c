#include "integrations/lua/definition.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char KEYWORD[] = "function", BLANKS[] = " \t";

typedef struct {
    const char *start, *end;
} span;

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_.:", character));
}

static const char *skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != *quote)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

/* The next one that is in neither a quoted string nor a comment. */
static const char *find_keyword(const char *at)
{
    while (*at && strncmp(at, "--", 2) != 0) {
        const char *start = at;
        while (is_in_name(*at))
            at++;
        if ((size_t)(at - start) == strlen(KEYWORD) && memcmp(start, KEYWORD, strlen(KEYWORD)) == 0)
            return start;
        if (at == start)
            at = *at == '"' || *at == '\'' ? skip_string(at) : at + 1;
    }
    return NULL;
}

static span name_after(const char *keyword)
{
    const char *start = keyword + strlen(KEYWORD) + strspn(keyword + strlen(KEYWORD), BLANKS), *end = start;
    while (is_in_name(*end))
        end++;
    return (span){start, end};
}

static const char *back_over_blanks(const char *line, const char *end)
{
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    return end;
}

static span name_assigned(const char *line, const char *keyword)
{
    const char *sign = back_over_blanks(line, keyword);
    if (sign == line || sign[-1] != '=')
        return (span){line, line};
    const char *end = back_over_blanks(line, sign - 1), *start = end;
    for (int brackets = 0; start > line && (brackets || start[-1] == ']' || is_in_name(start[-1])); start--)
        brackets += (start[-1] == ']') - (start[-1] == '[');
    return (span){start, end};
}

/* A list that goes on past the line may be any. */
static bool may_have_parameters(span name, const lua_Debug *record)
{
    const char *close = strchr(name.end, ')');
    int count = memchr(name.start, ':', (size_t)(name.end - name.start)) != NULL;
    bool is_vararg = false;
    if (!close)
        return true;
    for (const char *at = name.end + 1; at < close; at++) {
        is_vararg = is_vararg || *at == '.';
        count += *at != '.' && is_in_name(*at) && !is_in_name(at[-1]);
    }
    return count == record->nparams && is_vararg == (record->isvararg != 0);
}

void definition_read(const char *line, const lua_Debug *record, char *name, size_t room)
{
    span found = {line, line};
    int matches = 0;
    for (const char *keyword = find_keyword(line); keyword;
         keyword = find_keyword(keyword + strlen(KEYWORD))) {
        const span after = name_after(keyword);
        if (may_have_parameters(after, record)) {
            found = after.start < after.end ? after : name_assigned(line, keyword);
            matches++;
        }
    }
    if (matches == 1 && found.start < found.end)
        snprintf(name, room, "%.*s", (int)(found.end - found.start), found.start);
}
