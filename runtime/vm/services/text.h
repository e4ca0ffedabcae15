/* Building text, and the text of numbers and characters. */
#ifndef LAPSE_VM_SERVICES_TEXT_H
#define LAPSE_VM_SERVICES_TEXT_H

#include "runtime/vm/value.h"

/* A local variable, which moves to the collected heap when it outgrows `local`. */
typedef struct {
    char *bytes;
    size_t length, capacity;
    char local[256];
} TextBuilder;

void text_start(TextBuilder *text);
/* Adds `count` bytes for the caller to fill in. */
char *text_extend(TextBuilder *text, size_t count);
void text_add(TextBuilder *text, const char *bytes, size_t count);
/* Adds what `print` gives for a value of the library's type Plain, or for each in a tuple of them. */
void text_add_plain(TextBuilder *text, Value value);
void text_add_each(TextBuilder *text, Value tuple);

/* `pad` is the least number of digits. */
void text_add_integer(TextBuilder *text, uint64_t magnitude, bool negative, unsigned base, int64_t pad);
/* The fewest digits that read back as the number, as a Float32 if `single`, and at most six if `compact`. */
void text_add_float(TextBuilder *text, double number, bool single, bool compact);

/* The bits of the Char at `*position`, which is moved past it. */
uint32_t char_next(const char *bytes, size_t count, size_t *position);
uint32_t char_encode(uint32_t code);
/* The columns that it takes on a terminal. */
int64_t char_width(uint32_t bits);

#endif
