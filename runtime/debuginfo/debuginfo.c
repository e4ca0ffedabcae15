#include "runtime/debuginfo/debuginfo.h"

#include "runtime/debuginfo/code_files.h"
#include "runtime/debuginfo/shim_loader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char LIBRARY_PREFIX[] = LAPSE_LIBRARY_DIRECTORY "/";
static const char NO_SYMBOL[] = "(no symbol)";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of a symbol without the suffixes that compilers and linkers add, such as `.cold`, `.isra.0` and
 * `@@GLIBC_2.17`. Other dots stay, since Go and Rust have them in names. */
static size_t plain_length(const char *symbol)
{
    static const char *const words[] = {"cold",       "isra", "part",   "constprop",  "lto_priv",
                                        "localalias", "llvm", "__uniq", "specialized"};
    const size_t length = strcspn(symbol, "@");
    for (const char *dot = symbol; (dot = memchr(dot, '.', length - (size_t)(dot - symbol))); dot++) {
        const size_t size = strcspn(dot + 1, ".@");
        bool is_added = size && strspn(dot + 1, "0123456789") == size;
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            is_added |= size == strlen(words[i]) && starts_with(dot + 1, words[i]);
        /* Rust spells `::` as two dots. */
        if (is_added && (dot == symbol || dot[-1] != '.'))
            return (size_t)(dot - symbol);
    }
    return length;
}

static const char *native_name(debuginfo *info, const char *symbol)
{
    size_t length =
        starts_with(symbol, LAPSE_ADAPTER_PREFIX) ? strlen(LAPSE_ADAPTER_PREFIX) : plain_length(symbol);
    uint32_t index = interner_add(&info->memory, &info->strings, symbol, length ? length : strlen(symbol));
    const char *name = interner_at(&info->strings, index);
    const dwarf_shim *shim = starts_with(name, "_Z") || starts_with(name, "_R") ? shim_load() : NULL;
    const char *demangled = shim ? shim->demangle(name) : NULL;
    return demangled ? interner_string(&info->memory, &info->strings, demangled) : name;
}

static void add_frame(debuginfo *info, const code_file *file, dwarf_frame found, bool native)
{
    debug_frame frame = {.line = found.line, .native = native};
    bool prefixed = !native && starts_with(found.file, LIBRARY_PREFIX);
    frame.library =
        native ? file->description.generated || file->description.is_runtimes || file->is_runtime : prefixed;
    if (native && file->description.path)
        frame.image = interner_string(&info->memory, &info->strings, file->description.path);
    frame.file =
        interner_string(&info->memory, &info->strings, found.file + (prefixed ? strlen(LIBRARY_PREFIX) : 0));
    frame.function = native ? native_name(info, found.function)
                            : interner_string(&info->memory, &info->strings, found.function);
    ARRAY_APPEND(&info->memory, info->frames, frame);
}

/* The functions of a stripped image are told apart by where they start, as a disassembler shows them. */
static const char *name_without_symbol(debuginfo *info, const code_file *file, uint64_t address)
{
    if (file->is_replaced)
        return "(file replaced since it was loaded)";
    char name[64];
    uint64_t start = file->description.generated ? 0 : object_file_function_start(&file->image, address);
    snprintf(name, sizeof name, "(function at 0x%" PRIx64 ")", start);
    return start ? interner_string(&info->memory, &info->strings, name) : NO_SYMBOL;
}

static void add_row_frame(debuginfo *info, const code_description *code, uint64_t address)
{
    function_description function;
    function_describe(code->function, &function);
    const debug_frame frame = {function.name, function.file, code_row_at(code, address)->line,
                               .library = function.library};
    ARRAY_APPEND(&info->memory, info->frames, frame);
}

/* It goes inwards, since a frame's name may depend on those around it. */
static void tidy_frames(debuginfo *info, const code_language *language)
{
    const char *enclosing = NULL;
    for (size_t i = info->frames.count; i-- > 0;) {
        debug_frame *frame = &info->frames.items[i];
        language_frame tidy = {.function = frame->function, .file = frame->file};
        language->tidy(&tidy, enclosing);
        enclosing = tidy.encloses ? tidy.function : enclosing;
        *frame = (debug_frame){tidy.function, tidy.file, frame->line, .library = tidy.library};
    }
}

void debuginfo_resolve(debuginfo *info, lapse_code code, uint64_t address, bool native_lines)
{
    info->frames.count = 0;
    code_file *file = code_files_find(info, code);
    if (!file) {
        add_frame(info, NULL, (dwarf_frame){NO_SYMBOL, "(freed code)", 0}, false);
        return;
    }
    if (file->description.function) {
        add_row_frame(info, &file->description, address);
        return;
    }
    if (!file->description.generated)
        address -= file->description.bias;
    const char *symbol = object_symbol_at(&file->symbols, address);
    /* Generated code outside every function is a stub that the linker made. */
    bool hosted = file->description.generated &&
                  (symbol ? !starts_with(symbol, LAPSE_ADAPTER_PREFIX) : file->symbols.count == 0);
    const code_language *language = file->description.language;
    if (language) {
        const char *function = symbol ? language->function_of_symbol(symbol) : NULL;
        hosted = function;
        symbol = function ? function : symbol;
    }
    bool wants_lines = file->description.generated || language ? hosted : native_lines;
    const dwarf_frame *frames = NULL;
    size_t count = wants_lines ? code_files_frames(file, address, &frames) : 0;
    dwarf_frame plain = {symbol ? symbol : name_without_symbol(info, file, address), file->name, 0};
    for (size_t i = 0; i < count; i++) {
        dwarf_frame frame = frames[i];
        /* Skip an inlined frame that has no name. With its caller's name it would look like recursion. */
        if (!frame.function[0] && i + 1 < count)
            continue;
        /* A library's DWARF has its private alias for a function; the symbol is the name that callers use. */
        if (!frame.function[0] || (!hosted && symbol && i + 1 == count))
            frame.function = plain.function;
        if (!frame.file[0])
            frame.file = plain.file;
        add_frame(info, file, frame, !hosted);
    }
    if (count == 0)
        add_frame(info, file, plain, !hosted);
    if (language && hosted)
        tidy_frames(info, language);
}
