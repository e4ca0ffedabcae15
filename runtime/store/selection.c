/* Selections of threads and tasks. lapse.h gives the syntax. */
#include "runtime/store/selection.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef struct {
    bool excludes, for_threads, for_tasks;
    bool by_id;
    uint64_t first, last;
    const char *pattern, *pattern_end;
} term;

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    if (found)
        *text += length;
    *text += strspn(*text, BLANKS);
    return found;
}

static bool read_number(const char **text, uint64_t *number)
{
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    return *text > start;
}

static bool read_ids(const char *text, term *into)
{
    if (!read_number(&text, &into->first))
        return false;
    into->last = into->first;
    if (*text == '-') {
        text++;
        if (!read_number(&text, &into->last))
            return false;
    }
    return text == into->pattern_end;
}

/* Returns the next term's text, or null after the last. */
static const char *read_term(const char *text, term *into)
{
    text += strspn(text, BLANKS);
    *into = (term){.excludes = skip(&text, "!")};
    into->for_threads = skip(&text, "thread:");
    into->for_tasks = !into->for_threads && skip(&text, "task:");
    const char *end = text + strcspn(text, ",");
    into->pattern = text;
    into->pattern_end = end;
    while (into->pattern_end > text && strchr(BLANKS, into->pattern_end[-1]))
        into->pattern_end--;
    into->by_id = read_ids(text, into);
    if (!into->for_threads && !into->for_tasks) {
        into->for_threads = true;
        into->for_tasks = !into->by_id;
    }
    return *end ? end + 1 : NULL;
}

static const char *after_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

/* Not fnmatch, whose result depends on the host's locale and which gives [ and \ a meaning. */
bool selection_glob_matches(const char *pattern, const char *end, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (pattern < end && (*pattern == '?' || *pattern == *name)) {
            name = *pattern++ == '?' ? after_character(name) : name + 1;
        } else if (after_star) {
            pattern = after_star;
            name = retry = after_character(retry);
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

static bool term_matches(const term *self, uint64_t id, const char *name)
{
    if (self->by_id)
        return id >= self->first && id <= self->last;
    return selection_glob_matches(self->pattern, self->pattern_end, name ? name : "");
}

bool lapse_selection_is_valid(const char *selection)
{
    while (selection) {
        term next;
        selection = read_term(selection, &next);
        if (next.pattern == next.pattern_end || (next.by_id && next.first > next.last))
            return false;
    }
    return true;
}

bool selection_matches(const char *selection, uint64_t thread, const char *thread_name, uint64_t task,
                       const char *task_name)
{
    bool lists_some = false, listed = false;
    while (selection) {
        term next;
        selection = read_term(selection, &next);
        bool matches = (next.for_threads && term_matches(&next, thread, thread_name)) ||
                       (next.for_tasks && task && term_matches(&next, task, task_name));
        if (next.excludes && matches)
            return false;
        lists_some |= !next.excludes;
        listed |= matches;
    }
    return listed || !lists_some;
}
