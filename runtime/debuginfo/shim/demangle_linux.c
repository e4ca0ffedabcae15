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
