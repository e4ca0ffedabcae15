#include "runtime/debuginfo/debuginfo.h"

#include "runtime/debuginfo/code_files.h"
#include "runtime/debuginfo/symbol_names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char LIBRARY_PREFIX[] = LAPSE_LIBRARY_DIRECTORY "/";
static const char NO_SYMBOL[] = "(no symbol)";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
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
    frame.function = interner_string(&info->memory, &info->strings, found.function);
    ARRAY_APPEND(&info->memory, info->frames, frame);
}

static void add_symbol_frame(debuginfo *info, const code_file *file, dwarf_frame found, bool native)
{
    if (native)
        found.function = symbol_name(info, found.function);
    add_frame(info, file, found, native);
}

/* A label has no size, so it names the code up to the next symbol, unless another function starts before
 * that. The functions of a stripped image are told apart by where they start, as a disassembler shows them.
 */
static const char *name_without_symbol(debuginfo *info, const code_file *file, uint64_t address)
{
    if (file->is_replaced)
        return "(file replaced since it was loaded)";
    if (file->description.generated || !file->image.size)
        return NO_SYMBOL;
    const uint64_t start = object_file_function_start(&file->image, address);
    /* A signal handler returns to the start of a function. Since return addresses are looked up one byte
     * earlier, the C library starts that function's unwind data one byte early. */
    const char *restorer = start == address ? object_symbol_at(&file->symbols, address + 1) : NULL;
    if (restorer)
        return restorer;
    const object_symbol *label = object_label_before(&file->symbols, address + (start == address));
    if (label && label->start >= start)
        return label->name;
    char name[64];
    snprintf(name, sizeof name, "(%s at 0x%" PRIx64 ")", start ? "function" : "code",
             start ? start : address);
    return interner_string(&info->memory, &info->strings, name);
}

/* Go's own table has all that its DWARF has, and is quicker to read. */
static bool add_go_frames(debuginfo *info, const code_file *file, uint64_t address)
{
    enum { DEEPEST_INLINING = 256 };
    go_function function;
    if (!file->has_go || !go_table_function(&file->go, address, &function))
        return false;
    for (int depth = 0; address && depth < DEEPEST_INLINING; depth++) {
        const go_frame frame = go_table_frame(&file->go, &function, address);
        add_frame(info, file,
                  (dwarf_frame){.function = frame.function[0] ? frame.function : NO_SYMBOL,
                                .file = frame.file[0] ? frame.file : file->name,
                                .line = frame.line},
                  true);
        address = frame.caller;
    }
    return true;
}

static bool add_stub_frame(debuginfo *info, const code_file *file, uint64_t address)
{
    const char *target =
        file->description.generated ? NULL : object_file_stub_target(&file->image, &file->symbols, address);
    if (target)
        add_frame(info, file, (dwarf_frame){.function = symbol_stub_name(info, target), .file = file->name},
                  true);
    return target;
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
static void tidy_frames(debuginfo *info, const code_language *language, dwarf_frame outermost)
{
    const char *enclosing = NULL;
    for (size_t i = info->frames.count; i-- > 0;) {
        debug_frame *frame = &info->frames.items[i];
        language_frame tidy = {.function = frame->function,
                               .file = frame->file,
                               .line = frame->line,
                               .start_file = outermost.start_file,
                               .start_line = i + 1 == info->frames.count ? outermost.start_line : 0};
        language->tidy(&tidy, enclosing);
        enclosing = tidy.encloses ? tidy.function : enclosing;
        *frame = (debug_frame){tidy.function, tidy.file, tidy.line, .library = tidy.library};
    }
}

void debuginfo_resolve(debuginfo *info, lapse_code code, uint64_t address, bool native_lines)
{
    info->frames.count = 0;
    code_file *file = code_files_find(info, code);
    if (!file) {
        add_frame(info, NULL, (dwarf_frame){.function = NO_SYMBOL, .file = "(freed code)"}, false);
        return;
    }
    if (file->description.function) {
        add_row_frame(info, &file->description, address);
        return;
    }
    if (!file->description.generated)
        address -= file->description.bias;
    if (add_go_frames(info, file, address))
        return;
    if (native_lines)
        code_files_fetch(info, file);
    const char *symbol = object_symbol_at(&file->symbols, address);
    if (!symbol && add_stub_frame(info, file, address))
        return;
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
    dwarf_frame plain = {.function = symbol ? symbol : name_without_symbol(info, file, address),
                         .file = file->name};
    for (size_t i = 0; i < count; i++) {
        dwarf_frame frame = frames[i];
        /* Skip an inlined frame that has no name. With its caller's name it would look like recursion. */
        if (!frame.function[0] && i + 1 < count)
            continue;
        /* A library's DWARF has its private alias for a function; the symbol is the name that callers use. */
        if (!frame.function[0] || (!hosted && symbol && i + 1 == count && !frame.is_better_than_symbol))
            frame.function = plain.function;
        if (!frame.file[0])
            frame.file = plain.file;
        add_symbol_frame(info, file, frame, !hosted);
    }
    if (count == 0)
        add_symbol_frame(info, file, plain, !hosted);
    if (language && hosted)
        tidy_frames(info, language, count ? frames[count - 1] : plain);
}
