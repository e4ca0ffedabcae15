/* The frames of Julia's interpreter, which runs most top-level code.
 *
 * A C function that starts the interpreter puts its state at the bottom of its own frame, and calls
 * eval_body. The state is followed by that function's frame address and by a header for the collector, which
 * is how it is found in a copy of the stack. The code that it points to is read from the live heap. */
#include "runtime/readers/julia-names.h"
#include "runtime/readers/julia.h"

#include <limits.h>

enum { WORD = sizeof(uintptr_t), RECORD_BYTES = 2 * WORD, SEARCHED_BYTES = 256 };
enum { HEADER_KIND_BITS = 3, INTERPRETED_HEADER = 2 };
/* An object's type is in the word before it. Symbols and a few other types have a small number there. */
enum { TAG_FLAG_BITS = 15, SMALL_TAGS_END = 64 << 4 };
enum { MOST_NESTED_MACROS = 16, NAME_BYTES = 256 };

typedef struct {
    uintptr_t file; /* a symbol */
    uint32_t line;
} source_row;

/* Where a statement is: its own line, and then its lines in the macros that it came from. */
typedef struct {
    source_row rows[MOST_NESTED_MACROS];
    size_t count;
    uint32_t start_line; /* of the whole code, in the file of the first row */
} source_chain;

static uintptr_t member(const julia_reader *self, uintptr_t object, julia_member which)
{
    return object
               ? target_number(self->process, object + self->layout.offset[which], self->layout.size[which])
               : 0;
}

static uintptr_t tag_of(const julia_reader *self, uintptr_t object)
{
    return object ? target_word(self->process, object - WORD) & ~(uintptr_t)TAG_FLAG_BITS : 0;
}

static bool has_type(const julia_reader *self, uintptr_t object, uintptr_t type_variable)
{
    const uintptr_t tag = tag_of(self, object);
    return tag && tag == target_word(self->process, type_variable);
}

/* The text follows the struct, and may end just before a page that is not mapped. */
static bool read_symbol(const julia_reader *self, uintptr_t symbol, char *text, size_t room)
{
    const uintptr_t tag = tag_of(self, symbol), start = symbol + self->layout.size[JULIA_SYMBOL];
    for (size_t size = 0, part; tag && tag < SMALL_TAGS_END && size < room; size += part) {
        part = NAME_BYTES - (start + size) % NAME_BYTES;
        part = part < room - size ? part : room - size;
        if (!target_read(self->process, start + size, text + size, part))
            return false;
        if (memchr(text + size, '\0', part))
            return true;
    }
    return false;
}

/* ---- Lines that are packed into a string ---- */

static size_t width_for(int32_t largest)
{
    return largest < UINT8_MAX ? 1 : largest < UINT16_MAX ? 2 : 4;
}

/* The owner is a file's name, a method, or an instance of a method. */
static uintptr_t file_of(const julia_reader *self, uintptr_t debug_info)
{
    uintptr_t owner = member(self, debug_info, JULIA_DEBUG_INFO_OWNER);
    if (tag_of(self, owner) < SMALL_TAGS_END)
        return owner;
    if (has_type(self, owner, self->instance_type))
        owner = member(self, owner, JULIA_INSTANCE_METHOD);
    return has_type(self, owner, self->method_type) ? member(self, owner, JULIA_METHOD_FILE) : 0;
}

/* After a header and the line of the whole code, each statement has three numbers: its line, which macro's
 * expansion it is from, and its position there. Positions count from 1. A line of zero is unknown. */
static void read_packed_lines(const julia_reader *self, uintptr_t debug_info, uint64_t position,
                              source_chain *chain)
{
    struct {
        uint64_t length;
        int32_t first_line, largest_line, largest_index;
    } header;
    const size_t header_size = 3 * sizeof(int32_t);
    const uintptr_t string = member(self, debug_info, JULIA_DEBUG_INFO_LINES);
    if (chain->count == MOST_NESTED_MACROS || !position || position > UINT32_MAX ||
        !target_read(self->process, string, &header, WORD + header_size))
        return;
    const size_t line_width = width_for(header.largest_line),
                 index_width = header.largest_index ? width_for(header.largest_index) : 0,
                 size = line_width + 2 * index_width,
                 offset = header_size + line_width + (position - 1) * size;
    uint8_t bytes[3 * sizeof(uint32_t)];
    uint32_t line = 0, expansion = 0, inner_position = 0;
    if (offset + size > header.length || !target_read(self->process, string + WORD + offset, bytes, size))
        return;
    memcpy(&line, bytes, line_width);
    memcpy(&expansion, bytes + line_width, index_width);
    memcpy(&inner_position, bytes + line_width + index_width, index_width);
    if (!line)
        return;
    if (!chain->count) {
        const uint32_t start =
            (uint32_t)target_number(self->process, string + WORD + header_size, line_width);
        chain->start_line = start ? start + (uint32_t)header.first_line - 1 : 0;
    }
    chain->rows[chain->count++] =
        (source_row){file_of(self, debug_info), line + (uint32_t)header.first_line - 1};
    /* A simple vector starts with its length. */
    const uintptr_t expansions = expansion ? member(self, debug_info, JULIA_DEBUG_INFO_INLINED) : 0;
    if (expansions && expansion <= target_word(self->process, expansions))
        read_packed_lines(self, target_word(self->process, expansions + (size_t)expansion * WORD),
                          inner_position, chain);
}

/* ---- Lines that are in a table ---- */

/* An array starts with the address of its elements. Positions count from 1. */
static uint64_t element(const julia_reader *self, uintptr_t array, uint64_t position, size_t size)
{
    const julia_member length =
        self->layout.is_known[JULIA_ARRAY_LENGTH] ? JULIA_ARRAY_LENGTH : JULIA_ARRAY_SIZES;
    return array && position && position <= target_word(self->process, array + self->layout.offset[length])
               ? target_number(self->process, target_word(self->process, array) + (position - 1) * size, size)
               : 0;
}

static void read_row(const julia_reader *self, uintptr_t rows, uint64_t index, size_t depth,
                     source_chain *chain)
{
    const uintptr_t row = depth < MOST_NESTED_MACROS ? element(self, rows, index, WORD) : 0;
    if (!row)
        return;
    read_row(self, rows, member(self, row, JULIA_ROW_INLINED_AT), depth + 1, chain);
    chain->rows[chain->count++] =
        (source_row){member(self, row, JULIA_ROW_FILE), (uint32_t)member(self, row, JULIA_ROW_LINE)};
}

/* ---- Frames ---- */

static source_chain read_lines(const julia_reader *self, uintptr_t code, uint64_t position)
{
    source_chain chain = {0};
    if (!has_type(self, code, self->code_type))
        return chain;
    if (self->layout.has_packed_lines) {
        read_packed_lines(self, member(self, code, JULIA_CODE_DEBUG_INFO), position, &chain);
        return chain;
    }
    const uintptr_t rows = member(self, code, JULIA_CODE_LINE_TABLE);
    read_row(self, rows, element(self, member(self, code, JULIA_CODE_ROWS), position, sizeof(int32_t)), 0,
             &chain);
    chain.start_line = (uint32_t)member(self, element(self, rows, 1, WORD), JULIA_ROW_LINE);
    return chain;
}

/* Writes the markers, innermost first, and returns their number. */
static size_t make_markers(const julia_reader *self, const char *state, lapse_entry *markers)
{
    const julia_layout *layout = &self->layout;
    const size_t size = layout->size[JULIA_STATE];
    const source_chain chain = read_lines(self, word_in(state, size, layout->offset[JULIA_STATE_CODE]),
                                          word_in(state, size, layout->offset[JULIA_STATE_POSITION]) + 1);
    const uintptr_t method =
        member(self, word_in(state, size, layout->offset[JULIA_STATE_INSTANCE]), JULIA_INSTANCE_METHOD);
    char name[NAME_BYTES] = "top-level scope", file[PATH_MAX];
    const char *enclosing = NULL;
    if (has_type(self, method, self->method_type) &&
        !read_symbol(self, member(self, method, JULIA_METHOD_NAME), name, sizeof name))
        return 0;
    for (size_t i = 0; i < chain.count; i++) {
        language_frame frame = {.function = i ? "macro expansion" : name,
                                .file = file,
                                .line = chain.rows[i].line,
                                .start_file = file,
                                .start_line = i ? 0 : chain.start_line};
        lapse_entry *marker = &markers[chain.count - 1 - i];
        if (!read_symbol(self, chain.rows[i].file, file, sizeof file))
            return 0;
        julia_language.tidy(&frame, enclosing);
        *marker = (lapse_entry){.value = frame.line, .kind = LAPSE_ENTRY_MARKER};
        enclosing = i ? enclosing : frame.function;
        lapse_function_register(frame.function, frame.file, frame.library, &marker->owner);
    }
    return chain.count;
}

/* Null unless the frame at a position in the stack has a state. Only under a signal handler that has its own
 * stack is the frame outside the copy. */
static const char *find_state(const julia_reader *self, const copied_stack *copy, size_t position,
                              char bytes[SEARCHED_BYTES])
{
    const uintptr_t low = copy->frame_starts[position],
                    record = copy->frame_starts[position + 1] - RECORD_BYTES;
    const size_t size = self->layout.size[JULIA_STATE],
                 count = record - low < SEARCHED_BYTES ? record - low : SEARCHED_BYTES;
    if (range_holds(copy->copied, low, count))
        memcpy(bytes, copy->bytes + (low - copy->copied.low), count);
    else if (!target_read(self->process, low, bytes, count))
        return NULL;
    for (size_t at = 0; at < count; at += WORD)
        if (word_in(bytes, count, at + size) == record &&
            (word_in(bytes, count, at + size + WORD) & HEADER_KIND_BITS) == INTERPRETED_HEADER)
            return bytes + at;
    return NULL;
}

static bool is_in_interpreter(const julia_reader *self, lapse_entry entry)
{
    return entry_kind_has_code(entry.kind) && entry.owner && entry.owner == files_code_id(self->runtime) &&
           range_holds(self->interpreter, entry.value - (entry.kind == LAPSE_ENTRY_RETURN), 1);
}

/* It goes inwards, so that the positions that are yet to come stay the same. */
void julia_add_frames(const julia_reader *self, const copied_stack *copy, kept_stack *stack)
{
    lapse_entry markers[MOST_NESTED_MACROS];
    char bytes[SEARCHED_BYTES];
    if (!self->layout.has_packed_lines && !self->layout.has_line_tables)
        return;
    for (size_t count = stack->stack.length, i = count; i-- > 1;) {
        const bool starts_it = i + 1 < count && is_in_interpreter(self, stack->memory[i - 1]) &&
                               !is_in_interpreter(self, stack->memory[i]);
        const char *state = starts_it ? find_state(self, copy, i, bytes) : NULL;
        if (state)
            kept_stack_insert(stack, i, markers, make_markers(self, state, markers));
    }
}
