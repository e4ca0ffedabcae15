/* These are the demanglers of c++filt, from libiberty. */
#include "runtime/debuginfo/shim/demangle.h"
#include "runtime/debuginfo/shim/large_stack.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The demangler of C++ takes up to a few hundred bytes of stack for each byte of a symbol. */
enum { LONGEST_SYMBOL_ON_ANY_STACK = 256, LONGEST_SYMBOL = 32 * 1024 };
/* A symbol can refer back to its own parts, so a short one can stand for a name of any length. The demangler
 * of D cannot be stopped midway, so there the references are limited. Each starts with a Q. */
enum { LONGEST_NAME = 256 * 1024, MOST_D_REFERENCES = 32 };

static struct {
    char text[LONGEST_NAME];
    size_t size;
    jmp_buf too_long;
} name;

static void append(const char *text, size_t size, void *unused)
{
    (void)unused;
    if (size >= sizeof name.text - name.size)
        longjmp(name.too_long, 1);
    memcpy(name.text + name.size, text, size);
    name.text[name.size += size] = '\0';
}

/* Returns the end of what it wrote. */
static char *put_utf8(char *to, unsigned long code)
{
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)((more ? 0xff80U >> more : 0) | code >> 6 * more);
    for (int left = more; left-- > 0;)
        *to++ = (char)(0x80 | (code >> 6 * left & 0x3f));
    return to;
}

/* The character for an escape such as `$LT$` or `$uf6$`, which it steps over. Zero if there is none. */
static unsigned long take_rust_escape(char **from)
{
    static const char SIGNS[] = "@*&<>(),";
    static const char *const NAMED[] = {"$SP$", "$BP$", "$RF$", "$LT$", "$GT$", "$LP$", "$RP$", "$C$"};
    for (size_t i = 0; i < sizeof NAMED / sizeof *NAMED; i++)
        if (strncmp(*from, NAMED[i], strlen(NAMED[i])) == 0) {
            *from += strlen(NAMED[i]);
            return (unsigned char)SIGNS[i];
        }
    const size_t digits = strncmp(*from, "$u", 2) == 0 ? strspn(*from + 2, "0123456789abcdef") : 0;
    const unsigned long code = digits && (*from)[2 + digits] == '$' ? strtoul(*from + 2, NULL, 16) : 0;
    if (!code || code > 0x10ffff)
        return 0;
    *from += strlen("$u$") + digits;
    return code;
}

/* libiberty leaves the rest of an identifier as it is, from the first letter that is not ASCII. */
static void finish_rust_escapes(void)
{
    char *from = strstr(name.text, "$u"), *to = from;
    if (!from)
        return;
    while (*from) {
        const unsigned long code = take_rust_escape(&from);
        if (code) {
            to = put_utf8(to, code);
        } else if (strncmp(from, "..", 2) == 0) {
            to = stpncpy(to, "::", 2);
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    name.size = (size_t)(to - name.text);
}

/* Rust's older scheme gives all the closures of a function one name, and a hash at the symbol's end. */
static void mark_rust_closure(const char *symbol)
{
    static const char CLOSURE[] = "{{closure}}";
    const size_t size = strlen(CLOSURE);
    if (name.size > size && strcmp(name.text + name.size - size, CLOSURE) == 0) {
        name.size -= size;
        append("{closure#", strlen("{closure#"), NULL);
        append(symbol + strlen(symbol) - strlen("abcdE"), strlen("abcd"), NULL);
        append("}", 1, NULL);
    }
}

static bool from_d(const char *symbol)
{
    size_t references = 0;
    for (const char *letter = symbol; *letter; letter++)
        references += *letter == 'Q';
    char *text = references <= MOST_D_REFERENCES ? dlang_demangle(symbol, DMGL_PARAMS) : NULL;
    const bool fits = text && strlen(text) < sizeof name.text;
    if (fits)
        append(text, strlen(text), NULL);
    free(text);
    return fits;
}

/* Rust's older scheme is a subset of that of C++, so it is tried first. */
static bool from_any(const char *symbol)
{
    if (symbol[1] == 'D')
        return from_d(symbol);
    if (rust_demangle_callback(symbol, DMGL_PARAMS, append, NULL)) {
        finish_rust_escapes();
        mark_rust_closure(symbol);
        return true;
    }
    name.size = 0;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append, NULL);
}

static void *write_name(void *symbol)
{
    if (setjmp(name.too_long) != 0)
        name.size = 0;
    else
        name.size = from_any(symbol) ? name.size : 0;
    return NULL;
}

const char *demangle(const char *symbol)
{
    const size_t size = strlen(symbol);
    name.size = 0;
    if (symbol[0] != '_' || size > LONGEST_SYMBOL)
        return NULL;
    if (size <= LONGEST_SYMBOL_ON_ANY_STACK)
        write_name((void *)symbol);
    else
        run_on_large_stack(write_name, (void *)symbol);
    return name.size ? name.text : NULL;
}
