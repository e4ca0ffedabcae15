/* Text that grows on the collected heap, so that raising an exception loses no memory. */
#ifndef LAPSE_VM_SYNTAX_BUILDER_H
#define LAPSE_VM_SYNTAX_BUILDER_H

#include "runtime/vm/value.h"

typedef struct {
    char *bytes; /* ends in a NUL, once anything has been added */
    size_t length, capacity;
} Builder;

void builder_add_bytes(Builder *text, const char *bytes, size_t length);
void builder_add(Builder *text, const char *string);
void builder_add_byte(Builder *text, char byte);
String *builder_string(const Builder *text);

#endif
