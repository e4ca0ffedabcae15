#include "runtime/vm/syntax/builder.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/value.h"

#include <string.h>

void builder_add_bytes(Builder *text, const char *bytes, size_t length)
{
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 16;
        char *larger = heap_allocate_bytes(text->capacity);
        if (text->bytes)
            memcpy(larger, text->bytes, text->length);
        text->bytes = larger;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void builder_add(Builder *text, const char *string)
{
    builder_add_bytes(text, string, strlen(string));
}

void builder_add_byte(Builder *text, char byte)
{
    builder_add_bytes(text, &byte, 1);
}

String *builder_string(const Builder *text)
{
    return string_new(text->bytes ? text->bytes : "", text->length);
}
