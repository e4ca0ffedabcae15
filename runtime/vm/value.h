/* Values of the hosted language. Each is a pointer to an object on the collected heap whose first word
 * is its type. The collector is conservative: a pointer into an object, from a stack, a register, a
 * static variable or scanned heap memory, keeps it alive. Memory from malloc is not scanned. */
#ifndef LAPSE_VM_VALUE_H
#define LAPSE_VM_VALUE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Type Type;
typedef void *Value;

typedef struct {
    Type *type;
} Object;

/* A number, Bool, Char or pointer. Narrow ones are zero-extended. */
typedef struct {
    Object header;
    uint64_t bits;
} Primitive;

/* The bytes are followed by a NUL, and need not be valid UTF-8. */
typedef struct {
    Object header;
    int64_t length;
    char bytes[];
} String;

/* Interned, so equal symbols are the same object. It starts as a String does. */
typedef struct {
    Object header;
    int64_t length;
    char name[];
} Symbol;

extern Value value_nothing, value_true, value_false;

static inline Type *type_of(const void *value)
{
    return ((const Object *)value)->type;
}

/* The bytes after the header: a primitive's bits, or a struct's fields. */
static inline void *payload_of(Value value)
{
    return (Object *)value + 1;
}

static inline uint64_t bits_of(const void *value)
{
    return ((const Primitive *)value)->bits;
}

static inline Value box_bool(bool truth)
{
    return truth ? value_true : value_false;
}

/* Drops the bits that the type has no room for. */
Value box_bits(Type *type, uint64_t bits);
Value box_int(int64_t number);
Value box_float(double number);
Value box_float32(float number);
/* A Char holds its UTF-8 bytes from the top byte down. */
Value box_char(uint32_t bits);
/* The value of any integer, extended by its sign if it has one. */
int64_t unbox_int(Value value);
double unbox_float(Value value); /* of either width */

/* With null `bytes` the caller fills the string in. */
String *string_new(const char *bytes, size_t length);
String *string_from(const char *text);
String *string_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
String *string_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

Symbol *symbol_new(const char *name, size_t length);
Symbol *symbol_from(const char *name);

Value tuple_new(const Value *elements, size_t count);

/* Fields are counted from 0. A field that was never assigned reads as null. The caller checks the
 * index, and that a stored value has the field's type. */
Value struct_new(Type *type, const Value *fields, size_t count);
size_t field_count(Value value);
Value field_get(Value value, size_t index);
void field_set(Value value, size_t index, Value field);

/* Reads and writes memory laid out as a field or array element of the given type. */
Value cell_load(Type *type, const void *cell);
void cell_store(Type *type, void *cell, Value value);

/* `===`, and a hash that agrees with it. */
bool values_identical(Value a, Value b);
uint64_t value_identity_hash(Value value);

void values_start(void);

#endif
