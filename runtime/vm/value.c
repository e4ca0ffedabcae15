/* Numbers, strings and symbols. */
#include "runtime/vm/value.h"

#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_SHARED_INT = -512, SHARED_INTS = 1536 };

Value value_nothing, value_true, value_false;

static Object nothing;
static Primitive booleans[2], shared_ints[SHARED_INTS];
static Table symbols;

static Value new_primitive(Type *type, uint64_t bits)
{
    Primitive *box = heap_new_small(type, sizeof *box);
    box->bits = bits;
    return box;
}

Value box_int(int64_t number)
{
    uint64_t index = (uint64_t)number - LEAST_SHARED_INT;
    return index < SHARED_INTS ? &shared_ints[index] : new_primitive(type_int64, (uint64_t)number);
}

Value box_bits(Type *type, uint64_t bits)
{
    if (type == type_int64)
        return box_int((int64_t)bits);
    if (type == type_bool)
        return box_bool(bits & 1);
    return new_primitive(type, bits & UINT64_MAX >> (64 - 8 * type->family->width));
}

Value box_float(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return new_primitive(type_float64, bits);
}

Value box_float32(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return new_primitive(type_float32, bits);
}

Value box_char(uint32_t bits)
{
    return new_primitive(type_char, bits);
}

int64_t unbox_int(Value value)
{
    const Family *family = type_of(value)->family;
    unsigned spare = family->form == FORM_SIGNED ? 64 - 8 * family->width : 0;
    return (int64_t)(bits_of(value) << spare) >> spare;
}

double unbox_float(Value value)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {bits_of(value)};
    return type_of(value) == type_float32 ? number.narrow : number.wide;
}

String *string_new(const char *bytes, size_t length)
{
    if (length > PTRDIFF_MAX / 2)
        error_raise_out_of_memory();
    String *string = heap_new_object(type_string, sizeof *string + length + 1, false);
    string->length = (int64_t)length;
    if (bytes)
        memcpy(string->bytes, bytes, length);
    string->bytes[length] = '\0';
    return string;
}

String *string_from(const char *text)
{
    return string_new(text, strlen(text));
}

String *string_format_list(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    String *string = string_new(NULL, length);
    vsnprintf(string->bytes, length + 1, format, arguments);
    return string;
}

String *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *string = string_format_list(format, arguments);
    va_end(arguments);
    return string;
}

typedef struct {
    const char *bytes;
    size_t length;
} Spelling;

static bool is_spelled(const void *item, const void *key)
{
    const Symbol *symbol = item;
    const Spelling *spelling = key;
    return (size_t)symbol->length == spelling->length &&
           !memcmp(symbol->name, spelling->bytes, spelling->length);
}

Symbol *symbol_new(const char *name, size_t length)
{
    const Spelling spelling = {name, length};
    uint64_t hash = hash_bytes(name, length);
    Symbol *symbol = table_find(&symbols, hash, is_spelled, &spelling);
    if (symbol)
        return symbol;
    runtime_lock();
    symbol = table_find(&symbols, hash, is_spelled, &spelling);
    if (!symbol) {
        symbol = heap_allocate_bytes(sizeof *symbol + length + 1);
        symbol->header.type = type_symbol;
        symbol->length = (int64_t)length;
        memcpy(symbol->name, name, length);
        symbol->name[length] = '\0';
        table_add(&symbols, hash, symbol);
    }
    runtime_unlock();
    return symbol;
}

Symbol *symbol_from(const char *name)
{
    return symbol_new(name, strlen(name));
}

void values_start(void)
{
    /* The names of the built-in types were made before Symbol was. */
    Symbol *symbol;
    for (size_t cursor = 0; (symbol = table_next(&symbols, &cursor));)
        symbol->header.type = type_symbol;
    for (int64_t i = 0; i < SHARED_INTS; i++)
        shared_ints[i] = (Primitive){{type_int64}, (uint64_t)(i + LEAST_SHARED_INT)};
    booleans[0] = (Primitive){{type_bool}, 0};
    booleans[1] = (Primitive){{type_bool}, 1};
    nothing.type = type_nothing;
    value_false = &booleans[0];
    value_true = &booleans[1];
    value_nothing = &nothing;
}
