#include "runtime/readers/julia-statements.h"
#include "runtime/support/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Taken for a statement that has no file, as in the REPL. */
enum { LONGEST_TYPED_LINES = 50 };
enum { LARGEST_SOURCE_BYTES = 16 << 20 };

static FILE *open_source(const char *path)
{
    struct stat status;
    const int descriptor = path[0] == '/' ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    FILE *file = descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                         status.st_size <= LARGEST_SOURCE_BYTES
                     ? fdopen(descriptor, "r")
                     : NULL;
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

/* A statement with a macro is taken to end at the next line that is indented no further than its first. */
static uint32_t last_line_in(FILE *file, uint32_t start)
{
    char *text = NULL;
    size_t room = 0, first_indent = 0;
    uint32_t number = 1;
    for (; getline(&text, &room, file) >= 0; number++) {
        const size_t indent = strspn(text, " \t");
        if (number == start && text[strcspn(text, "@#")] != '@') {
            number = UINT32_MAX;
            break;
        }
        if (number == start)
            first_indent = indent;
        else if (number > start && indent <= first_indent && !strchr("\r\n#", text[indent]))
            break;
    }
    free(text);
    return number;
}

/* The interpreter asks about the same statement at each sample. */
bool julia_statement_has_line(const char *path, uint32_t start, uint32_t line)
{
    static SYSTEM_THREAD_LOCAL struct {
        const char *path;
        uint32_t start, last;
    } latest;
    if (line <= start)
        return line == start;
    if (latest.path != path || latest.start != start) {
        FILE *file = open_source(path);
        latest.path = path;
        latest.start = start;
        latest.last = file ? last_line_in(file, start) : start + LONGEST_TYPED_LINES;
        if (file)
            fclose(file);
    }
    return line <= latest.last;
}
