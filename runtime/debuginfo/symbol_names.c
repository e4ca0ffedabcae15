#include "runtime/debuginfo/symbol_names.h"

#include "runtime/debuginfo/shim_loader.h"

#include <stdio.h>
#include <string.h>

/* The length of a symbol without the suffixes that compilers and linkers add, such as `.cold`, `.isra.0` and
 * `@@GLIBC_2.17`. Other dots stay, since Go and Rust have them in names. So the body of an OpenMP region has
 * the name of the function that it came from. */
static size_t plain_length(const char *symbol)
{
    static const char *const words[] = {"cold",        "isra",       "part",         "constprop",
                                        "lto_priv",    "localalias", "llvm",         "__uniq",
                                        "specialized", "_omp_fn",    "omp_outlined", "omp_outlined_debug__"};
    const size_t length = strcspn(symbol, "@");
    for (const char *dot = symbol; (dot = memchr(dot, '.', length - (size_t)(dot - symbol))); dot++) {
        const size_t size = strcspn(dot + 1, ".@");
        bool is_added = size && strspn(dot + 1, "0123456789") == size;
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            is_added |= size == strlen(words[i]) && strncmp(dot + 1, words[i], size) == 0;
        /* Rust spells `::` as two dots. */
        if (is_added && (dot == symbol || dot[-1] != '.'))
            return (size_t)(dot - symbol);
    }
    return length;
}

/* The first `size` bytes of `start`, and then the other two parts. */
static const char *joined(debuginfo *info, const char *start, size_t size, const char *middle,
                          const char *end)
{
    const size_t room = size + strlen(middle) + strlen(end) + 1;
    char *text = arena_resize(&info->memory, NULL, room, 1);
    snprintf(text, room, "%.*s%s%s", (int)size, start, middle, end);
    const char *name = interner_string(&info->memory, &info->strings, text);
    arena_release(text);
    return name;
}

/* A procedure of a module is `__module_MOD_name` for gfortran, and `_QMmodulePname` for flang. Both write the
 * two names in lower case. Null for any other symbol. */
static const char *fortran_name(debuginfo *info, const char *symbol)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    static const struct {
        const char *start, *middle;
    } SCHEMES[] = {{"__", "_MOD_"}, {"_QM", "P"}};
    for (size_t i = 0; i < sizeof SCHEMES / sizeof *SCHEMES; i++) {
        if (strncmp(symbol, SCHEMES[i].start, strlen(SCHEMES[i].start)) != 0)
            continue;
        const char *module = symbol + strlen(SCHEMES[i].start), *middle = strstr(module, SCHEMES[i].middle);
        const char *name = middle ? middle + strlen(SCHEMES[i].middle) : "";
        if (*name && middle > module && module + strspn(module, LETTERS) >= middle &&
            !name[strspn(name, LETTERS)])
            return joined(info, module, (size_t)(middle - module), "::", name);
    }
    return NULL;
}

const char *symbol_name(debuginfo *info, const char *symbol)
{
    const bool is_adapter = strncmp(symbol, LAPSE_ADAPTER_PREFIX, strlen(LAPSE_ADAPTER_PREFIX)) == 0;
    const size_t length = is_adapter ? strlen(LAPSE_ADAPTER_PREFIX) : plain_length(symbol);
    const uint32_t index =
        interner_add(&info->memory, &info->strings, symbol, length ? length : strlen(symbol));
    const char *name = interner_at(&info->strings, index);
    const uint32_t known = word_index_find(&info->demangled, index);
    if (known != NO_INDEX)
        return interner_at(&info->strings, known);
    const dwarf_shim *shim = name[0] == '_' && name[1] && strchr("ZRD", name[1]) ? shim_load() : NULL;
    const char *demangled = shim ? shim->demangle(name) : fortran_name(info, name);
    if (!demangled)
        return name;
    const uint32_t result = interner_add(&info->memory, &info->strings, demangled, strlen(demangled));
    word_index_put(&info->memory, &info->demangled, index, result);
    return interner_at(&info->strings, result);
}

const char *symbol_stub_name(debuginfo *info, const char *symbol)
{
    const char *name = symbol_name(info, symbol);
    return joined(info, name, strlen(name), "@plt", "");
}
