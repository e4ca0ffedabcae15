#include "runtime/vm/syntax/text.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/value.h"

#include <string.h>

void text_add_bytes(Text *text, const char *bytes, size_t length)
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

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_byte(Text *text, char byte)
{
    text_add_bytes(text, &byte, 1);
}

String *text_string(const Text *text)
{
    return string_new(text->bytes ? text->bytes : "", text->length);
}
