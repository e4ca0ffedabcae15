/* Bulk work on strings. */
#include "runtime/vm/services/text.h"

#include "runtime/vm/error.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/type.h"

/* The hosted SubString. */
typedef struct {
    Object header;
    const String *string;
    int64_t offset, length;
} SubString;

void text_start(TextBuilder *text)
{
    text->bytes = text->local;
    text->length = 0;
    text->capacity = sizeof text->local;
}

char *text_extend(TextBuilder *text, size_t count)
{
    if (count > text->capacity - text->length) {
        if (count > SIZE_MAX / 4)
            error_raise_out_of_memory();
        text->capacity = 2 * text->length + count;
        text->bytes = memcpy(heap_allocate_bytes(text->capacity), text->bytes, text->length);
    }
    text->length += count;
    return text->bytes + text->length - count;
}

void text_add(TextBuilder *text, const char *bytes, size_t count)
{
    memcpy(text_extend(text, count), bytes, count);
}

static void add_char(TextBuilder *text, uint32_t bits)
{
    do
        *text_extend(text, 1) = (char)(bits >> 24);
    while (bits <<= 8);
}

void text_add_plain(TextBuilder *text, Value value)
{
    const Type *type = type_of(value);
    if (type == type_string || type == type_symbol) {
        const String *string = value;
        text_add(text, string->bytes, (size_t)string->length);
    } else if (type_is_float(type)) {
        text_add_float(text, unbox_float(value), type == type_float32, false);
    } else if (type == type_char) {
        add_char(text, (uint32_t)bits_of(value));
    } else if (type == type_bool) {
        const char *word = bits_of(value) ? "true" : "false";
        text_add(text, word, strlen(word));
    } else if (type_is_primitive(type)) {
        bool negative = type->family->form == FORM_SIGNED && unbox_int(value) < 0;
        text_add_integer(text, negative ? -(uint64_t)unbox_int(value) : bits_of(value), negative, 10, 1);
    } else {
        const SubString *part = value;
        text_add(text, part->string->bytes + part->offset, (size_t)part->length);
    }
}

void text_add_each(TextBuilder *text, Value tuple)
{
    for (size_t i = 0, count = field_count(tuple); i < count; i++)
        text_add_plain(text, field_get(tuple, i));
}

static String *plain_text(Value tuple)
{
    TextBuilder text;
    text_start(&text);
    text_add_each(&text, tuple);
    return string_new(text.bytes, text.length);
}

static String *string_repeat(const String *unit, int64_t times)
{
    int64_t length;
    if (__builtin_mul_overflow(unit->length, times, &length))
        error_raise_out_of_memory();
    String *result = string_new(NULL, (size_t)length);
    if (unit->length == 1)
        memset(result->bytes, unit->bytes[0], (size_t)length);
    else
        for (int64_t at = 0; at < length; at += unit->length)
            memcpy(result->bytes + at, unit->bytes, (size_t)unit->length);
    return result;
}

/* These two give an offset, or -1. */
static int64_t byte_find(const char *bytes, size_t count, int byte)
{
    const char *found = memchr(bytes, byte, count);
    return found ? found - bytes : -1;
}

static int64_t bytes_find(const char *bytes, size_t count, const char *pattern, size_t pattern_count)
{
    const char *found = memmem(bytes, count, pattern, pattern_count);
    return found ? found - bytes : -1;
}

static uint64_t word_at(const char *bytes, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, bytes, width);
    return word;
}

static bool bytes_are_ascii(const char *bytes, size_t count)
{
    uint64_t all = 0;
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        all |= word_at(bytes + i, 8);
    for (; i < count; i++)
        all |= (uint8_t)bytes[i];
    return !(all & 0x8080808080808080);
}

static size_t bytes_count_chars(const char *bytes, size_t count)
{
    if (bytes_are_ascii(bytes, count))
        return count;
    size_t chars = 0;
    for (size_t position = 0; position < count; chars++)
        char_next(bytes, count, &position);
    return chars;
}

static uint64_t absorb(uint64_t state, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(state ^ word) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The last word may overlap the one before it, so that no byte needs a load of its own. */
static uint64_t bytes_hash(const char *bytes, size_t count, uint64_t seed)
{
    uint64_t state = (seed + count + 1) * 0xd6e8feb86659fd93;
    if (count >= 8) {
        for (size_t i = 0; i + 8 < count; i += 8)
            state = absorb(state, word_at(bytes + i, 8));
        return absorb(state, word_at(bytes + count - 8, 8));
    }
    if (count >= 4)
        return absorb(state, word_at(bytes, 4) << 32 | word_at(bytes + count - 4, 4));
    if (!count)
        return state;
    return absorb(state, word_at(bytes, 1) << 16 | word_at(bytes + count / 2, 1) << 8 |
                             word_at(bytes + count - 1, 1));
}

const Service text_services[] = {
    SERVICE(plain_text),
    SERVICE(string_new),

    SERVICE(string_repeat),
    SERVICE(byte_find),
    SERVICE(bytes_find),
    SERVICE(bytes_are_ascii),
    SERVICE(bytes_count_chars),
    SERVICE(bytes_hash),
    SERVICE(strlen),
    SERVICE(memcmp),
    SERVICE(memmove),
    SERVICE(memset),
    {0},
};
