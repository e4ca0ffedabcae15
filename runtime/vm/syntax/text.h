/* Text that grows on the collected heap, so that raising an exception loses no memory. */
#ifndef LAPSE_VM_SYNTAX_TEXT_H
#define LAPSE_VM_SYNTAX_TEXT_H

#include "runtime/vm/value.h"

typedef struct {
    char *bytes; /* ends in a NUL, once anything has been added */
    size_t length, capacity;
} Text;

void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_byte(Text *text, char byte);
String *text_string(const Text *text);

#endif
