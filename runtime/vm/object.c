/* Structs and tuples: their fields and their identity. */
#include "runtime/vm/layout.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"

#include <string.h>

static Value load_reference(const void *cell)
{
    return __atomic_load_n((const Value *)cell, __ATOMIC_RELAXED);
}

static Value new_object(Type *type, const Layout *layout)
{
    return heap_new_object(type, sizeof(Object) + layout->size, true);
}

Value cell_load(Type *type, const void *cell)
{
    const Layout *layout = cell_layout(type);
    if (!layout->in_place)
        return load_reference(cell);
    if (!layout->size)
        return type_only_value(type);
    if (type->family->width) {
        uint64_t bits = 0;
        memcpy(&bits, cell, layout->size);
        return box_bits(type, bits);
    }
    if (layout->first_reference >= 0 && !load_reference((const char *)cell + layout->first_reference))
        return NULL;
    Value value = new_object(type, layout);
    memcpy(payload_of(value), cell, layout->size);
    return value;
}

void cell_store(Type *type, void *cell, Value value)
{
    const Layout *layout = cell_layout(type);
    /* A thread that finds a reference here must find the object whole. */
    if (!layout->in_place) {
        __atomic_store_n((Value *)cell, value, __ATOMIC_RELEASE);
        return;
    }
    if (layout->first_reference >= 0)
        __atomic_thread_fence(__ATOMIC_RELEASE);
    memcpy(cell, payload_of(value), layout->size);
}

size_t field_count(Value value)
{
    return type_field_count(type_of(value));
}

Value field_get(Value value, size_t index)
{
    const Field *field = &layout_of(type_of(value))->fields[index];
    return cell_load(field->type, (char *)payload_of(value) + field->offset);
}

void field_set(Value value, size_t index, Value field)
{
    const Field *place = &layout_of(type_of(value))->fields[index];
    cell_store(place->type, (char *)payload_of(value) + place->offset, field);
}

Value struct_new(Type *type, const Value *fields, size_t count)
{
    const Layout *layout = layout_of(type);
    if (layout->only_value)
        return layout->only_value;
    Value value = new_object(type, layout);
    for (size_t i = 0; i < count; i++)
        field_set(value, i, fields[i]);
    return value;
}

Value tuple_new(const Value *elements, size_t count)
{
    enum { FEW = 16 };
    Type *few[FEW];
    Type **types = count <= FEW ? few : HEAP_ARRAY(Type *, count);
    for (size_t i = 0; i < count; i++)
        types[i] = type_of(elements[i]);
    return struct_new(type_tuple_of(count ? types : NULL, count), elements, count);
}

static bool payloads_identical(Type *type, const char *a, const char *b)
{
    const Layout *layout = layout_of(type);
    if (type->family->width)
        return !memcmp(a, b, layout->size);
    thread_check_stack();
    for (uint32_t i = 0; i < layout->count; i++) {
        const Field *field = &layout->fields[i];
        const Layout *cell = cell_layout(field->type);
        const char *left = a + field->offset, *right = b + field->offset;
        if (cell->in_place ? cell->size && !payloads_identical(field->type, left, right)
                           : !values_identical(load_reference(left), load_reference(right)))
            return false;
    }
    return true;
}

static bool has_identity(const Type *type)
{
    return type->family->form == FORM_MUTABLE || type->family->form == FORM_OPAQUE;
}

bool values_identical(Value a, Value b)
{
    if (a == b)
        return true;
    if (!a || !b || type_of(a) != type_of(b))
        return false;
    Type *type = type_of(a);
    if (type == type_string) {
        const String *left = a, *right = b;
        return left->length == right->length && !memcmp(left->bytes, right->bytes, (size_t)left->length);
    }
    if (type == type_union_all || type == type_vararg)
        return types_equal(a, b);
    return !has_identity(type) && payloads_identical(type, payload_of(a), payload_of(b));
}

static uint64_t payload_hash(Type *type, const char *payload)
{
    const Layout *layout = layout_of(type);
    if (type->family->width)
        return hash_mix(type->hash, hash_bytes(payload, layout->size));
    thread_check_stack();
    uint64_t hash = type->hash;
    for (uint32_t i = 0; i < layout->count; i++) {
        const Field *field = &layout->fields[i];
        const Layout *cell = cell_layout(field->type);
        if (!cell->in_place)
            hash = hash_mix(hash, value_identity_hash(load_reference(payload + field->offset)));
        else if (cell->size)
            hash = hash_mix(hash, payload_hash(field->type, payload + field->offset));
    }
    return hash;
}

uint64_t value_identity_hash(Value value)
{
    if (!value)
        return 0;
    Type *type = type_of(value);
    if (is_type_object(value))
        return ((Type *)value)->hash;
    if (type == type_string || type == type_symbol)
        return hash_mix(type->hash, hash_bytes(((String *)value)->bytes, (size_t)((String *)value)->length));
    if (has_identity(type))
        return hash_mix(hash_mix(0, (uintptr_t)value), 0);
    return payload_hash(type, payload_of(value));
}
