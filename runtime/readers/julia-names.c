#include "runtime/readers/julia-names.h"
#include "runtime/readers/julia-statements.h"
#include "runtime/support/text.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 1024, PACKAGE_SLUG_LENGTH = 5 };

static const char DIGITS[] = "0123456789", THREADS_LOOP[] = "@threads loop";

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *past(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found ? found + strlen(part) : NULL;
}

static const char *interned(const char *prefix, const char *text, size_t length)
{
    char joined[NAME_BYTES];
    snprintf(joined, sizeof joined, "%s%.*s", prefix, (int)(length < NAME_BYTES ? length : NAME_BYTES), text);
    const char *kept = text_intern(joined);
    return kept ? kept : "";
}

/* ---- Functions ---- */

/* An image's symbols spell these characters out. */
static const char *unescaped(const char *name, size_t length)
{
    static const char *const WORDS[] = {"!NOT.", "#YY.",  "+SUM.", "-SUB.",  "*MUL.", "/DIV.", "<LT.",
                                        ">GT.",  "=EQ.",  "^POW.", "&AND.",  "|OR.",  "%REM.", "@AT.",
                                        ".DOT.", ":COL.", "?QQ.",  "\\RDV.", "~TLD."};
    char plain[NAME_BYTES];
    size_t used = 0;
    for (const char *at = name, *rest = NULL; at < name + length && used < sizeof plain; used++) {
        size_t word = 0;
        while (word < sizeof WORDS / sizeof *WORDS && !(rest = after(at, WORDS[word] + 1)))
            word++;
        plain[used] = *(rest ? WORDS[word] : at);
        at = rest ? rest : at + 1;
    }
    return interned("", plain, used);
}

/* A method's symbol is `julia_NAME_NUMBER`. Those with other prefixes only adapt or forward a call. */
static const char *function_of_symbol(const char *symbol)
{
    static const char *const PREFIXES[] = {"julia_", "japi1_", "japi3_"};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof *PREFIXES; i++) {
        const char *name = after(symbol, PREFIXES[i]), *number = name ? strrchr(name, '_') : NULL;
        if (number && number[1] && !number[1 + strspn(number + 1, "0123456789.")])
            return unescaped(name, (size_t)(number - name));
    }
    return NULL;
}

/* A function with keywords has its body in `#NAME#NUMBER`, and the body of a loop over threads is a closure.
 */
static const char *plain_function(const char *name)
{
    const size_t length = strlen(name) - (name[0] && name[strlen(name) - 1] == ';');
    const char *second = name[0] == '#' ? strchr(name + 1, '#') : NULL;
    if (strstr(name, "#threadsfor_fun"))
        return THREADS_LOOP;
    if (second && second > name + 1 + strspn(name + 1, DIGITS) && second + 1 < name + length &&
        second + 1 + strspn(second + 1, DIGITS) == name + length)
        return interned("", name + 1, (size_t)(second - name - 1));
    return interned("", name, length);
}

/* ---- Files ---- */

/* A depot keeps each version of a package in `packages/NAME/SLUG/`. */
static bool is_in_installed_package(const char *path)
{
    for (const char *name; (name = past(path, "/packages/")); path = name - 1) {
        const char *slug = strchr(name, '/');
        if (slug && strcspn(slug + 1, "/") == PACKAGE_SLUG_LENGTH && slug[1 + PACKAGE_SLUG_LENGTH] == '/')
            return true;
    }
    return false;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* Julia's own files have the paths of the machine that built it. They get the names that Julia prints,
 * such as `@Random/src/RNGs.jl`. A file of Base has a relative path, before which reports put `@Base/`. */
static bool tidy_file(const char **file)
{
    const char *path = *file, *rest;
    if ((rest = past(path, "/share/julia/stdlib/v")) && strchr(rest, '/'))
        *file = interned("@", strchr(rest, '/') + 1, NAME_BYTES);
    else if ((rest = past(path, "/share/julia/Compiler/")))
        *file = interned("@Compiler/", rest, NAME_BYTES);
    else if ((rest = past(path, "/share/julia/base/")))
        *file = interned("", rest, NAME_BYTES);
    else if ((rest = past(path, "/base/JuliaSyntax/")))
        *file = interned("JuliaSyntax/", rest, NAME_BYTES);
    else if (path[0] == '/')
        return is_in_installed_package(path) || strstr(path, "/share/lapse/") ||
               ends_with(path, "/contrib/generate_precompile.jl");
    else {
        /* The user's code is relative only if it has no file: `REPL[1]`, `In[1]`, `none` or `string`. */
        *file = interned("", after(path, "./") ? path + 2 : path, NAME_BYTES);
        return ends_with(path, ".jl") || !path[0];
    }
    return true;
}

static void place_in_statement(language_frame *frame)
{
    const char *path = interned("", frame->start_file, NAME_BYTES);
    if (strcmp(frame->file, path) != 0 || !julia_statement_has_line(path, frame->start_line, frame->line))
        frame->line = frame->start_line;
    frame->file = path;
}

/* The user's lines inside a macro such as @simd belong, for the user, to the function around the macro. The
 * body of a generator has no place of its own, so as a library's it counts for the line that runs it. */
static void tidy(language_frame *frame, const char *enclosing)
{
    frame->function = plain_function(frame->function);
    if (frame->start_line && strcmp(frame->function, "top-level scope") == 0)
        place_in_statement(frame);
    if (strcmp(frame->file, "none") == 0 && (int32_t)frame->line <= 0)
        *frame = (language_frame){.function = frame->function, .file = ""};
    frame->library = tidy_file(&frame->file);
    if (frame->function[0] == '#' && !frame->function[1 + strspn(frame->function + 1, DIGITS)] &&
        strcmp(frame->file, "threadingconstructs.jl") == 0)
        frame->function = THREADS_LOOP;
    if (enclosing && !frame->library && strcmp(frame->function, "macro expansion") == 0)
        frame->function = enclosing;
    frame->encloses = strcmp(frame->function, "macro expansion") != 0;
}

const code_language julia_language = {function_of_symbol, tidy};
