/* Pointers, buffers and strings. */
#include "runtime/vm/intrinsics/memory.h"

#include "runtime/vm/intrinsic.h"
#include "runtime/vm/layout.h"
#include "runtime/vm/thread.h"

static char *address_in(Value pointer)
{
    return (char *)(uintptr_t)bits_of(pointer);
}

static Value byte_pointer(const void *address)
{
    return box_bits(type_byte_pointer, (uintptr_t)address);
}

static Type *element_of(Value pointer)
{
    return type_of(pointer)->parameters[0];
}

static char *cell_at(Value pointer, Value index)
{
    return address_in(pointer) + (unbox_int(index) - 1) * (int64_t)cell_layout(element_of(pointer))->size;
}

void *memory_allocate_cells(Type *element, int64_t count, Type *owner)
{
    const Layout *cell = cell_layout(element);
    int64_t size;
    if (count < 0 || __builtin_mul_overflow(count, (int64_t)cell->size, &size))
        error_raise_message("ArgumentError", "an array cannot have %lld elements", (long long)count);
    return heap_new_buffer(owner, (size_t)size, cell->scanned);
}

DEFINE_INTRINSIC(allocate)
{
    if (!is_type(arguments[0]))
        error_raise_type("the element type of an array", type_type, arguments[0]);
    void *cells = memory_allocate_cells(arguments[0], unbox_int(arguments[1]), arguments[2]);
    return box_bits(type_instantiate(family_pointer, arguments, 1), (uintptr_t)cells);
}

DEFINE_INTRINSIC(load)
{
    Value value = cell_load(element_of(arguments[0]), cell_at(arguments[0], arguments[1]));
    if (!value)
        error_raise_undefined_reference();
    return value;
}

DEFINE_INTRINSIC(store)
{
    cell_store(element_of(arguments[0]), cell_at(arguments[0], arguments[1]), arguments[2]);
    return value_nothing;
}

DEFINE_INTRINSIC(cell_defined)
{
    int32_t reference = cell_layout(element_of(arguments[0]))->first_reference;
    return box_bool(reference < 0 || *(Value *)(cell_at(arguments[0], arguments[1]) + reference));
}

DEFINE_INTRINSIC(offset)
{
    return box_bits(type_of(arguments[0]), bits_of(arguments[0]) + bits_of(arguments[1]));
}

DEFINE_INTRINSIC(address)
{
    return byte_pointer(payload_of(arguments[0]));
}

DEFINE_INTRINSIC(tuple_from)
{
    const Value *elements = (const Value *)address_in(arguments[0]);
    for (size_t i = 0; i < bits_of(arguments[1]); i++)
        if (!elements[i])
            error_raise_undefined_reference();
    return tuple_new(elements, bits_of(arguments[1]));
}

DEFINE_INTRINSIC(string_new)
{
    return string_new(NULL, bits_of(arguments[0]));
}

DEFINE_INTRINSIC(string_length)
{
    return box_int(((String *)arguments[0])->length);
}

DEFINE_INTRINSIC(string_bytes)
{
    return byte_pointer(((String *)arguments[0])->bytes);
}

DEFINE_INTRINSIC(symbol)
{
    const String *name = arguments[0];
    return symbol_new(name->bytes, (size_t)name->length);
}

DEFINE_INTRINSIC(checks_bounds)
{
    return value_true;
}

DEFINE_INTRINSIC(random_state)
{
    return byte_pointer(current_thread->random_state);
}
