/* Moving a value between its forms: constant, boxed, and leaves in one shape or another. */
#include "jit/emit.h"

#include "runtime/vm/layout.h"

#include <string.h>

Held held_constant(Value value)
{
    return (Held){.type = fact_of_value(value).type, .constant = value};
}

Held held_box(Type *type, LLVMValueRef box)
{
    Value only = type_only_value(type);
    return only ? held_constant(only) : (Held){.type = type, .box = box};
}

Held held_leaves(Type *type, LLVMValueRef *leaves)
{
    ShapeKind kind = shape_of(type)->kind;
    if (kind == SHAPE_EMPTY || kind == SHAPE_BOXED)
        return held_box(type, kind == SHAPE_BOXED ? leaves[0] : NULL);
    return (Held){.type = type, .leaves = leaves};
}

Held held_primitive(Type *type, LLVMValueRef leaf)
{
    return held_leaves(type, heap_copy(&leaf, sizeof leaf));
}

Held held_nowhere(void)
{
    return (Held){.type = type_bottom};
}

Held held_part(Held whole, uint32_t index)
{
    const Part *part = &shape_of(whole.type)->parts[index];
    LLVMValueRef *leaves = whole.leaves + part->first_leaf;
    return part->shape->kind == SHAPE_BOXED ? held_box(part->shape->type, leaves[0])
                                            : held_leaves(part->shape->type, leaves);
}

static bool is_split_union(Held value)
{
    return value.leaves && shape_of(value.type)->kind == SHAPE_UNION;
}

static LLVMValueRef *unused_leaves(Emitter *emitter, const Shape *shape)
{
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        leaves[i] = llvm.GetUndef(emit_leaf_type(emitter, shape->leaves[i].kind));
    return leaves;
}

/* Converts whichever member of a split union is there, to a box for Any. */
static Held convert_members(Emitter *emitter, Held value, Type *type)
{
    LIST(uint32_t) possible = {0};
    for (uint32_t i = 0; i < value.type->count; i++)
        if (types_may_overlap(value.type->parameters[i], type))
            LIST_PUSH(&possible, i);
    Junction junction = {0};
    for (uint32_t i = 0; i < possible.count; i++) {
        LLVMValueRef index = llvm.ConstInt(emitter->byte, possible.items[i], false);
        LLVMBasicBlockRef rest =
            i + 1 < possible.count
                ? emit_if(emitter, llvm.BuildICmp(emitter->builder, LLVMIntEQ, value.leaves[0], index, ""))
                : NULL;
        junction_add(emitter, &junction,
                     held_leaves(type, emit_leaves(emitter, held_part(value, possible.items[i]), type)));
        if (rest)
            emit_move_to(emitter, rest);
    }
    return junction_result(emitter, &junction, fact_of_type(type));
}

static LLVMValueRef box_primitive(Emitter *emitter, Type *type, LLVMValueRef leaf)
{
    if (type == type_bool)
        return llvm.BuildSelect(emitter->builder, leaf, emit_address(emitter, value_true),
                                emit_address(emitter, value_false), "");
    if (type == type_int64)
        return CALL_C(emitter, box_int, emitter->pointer, CALL_ALLOCATES, leaf);
    LLVMValueRef box = emit_allocation(emitter, type);
    emit_store(emitter, leaf, emit_offset(emitter, box, sizeof(Object)),
               emit_region(emitter, REGION_IMMUTABLE));
    return box;
}

static LLVMValueRef box_tuple(Emitter *emitter, const Held *elements, size_t count)
{
    return CALL_C(emitter, tuple_new, emitter->pointer, CALL_ANY, emit_boxes(emitter, elements, count),
                  emit_word(emitter, count));
}

LLVMValueRef emit_box(Emitter *emitter, Held value)
{
    if (value.constant)
        return emit_object(emitter, value.constant);
    if (value.box)
        return value.box;
    if (!value.leaves)
        return llvm.GetUndef(emitter->pointer);
    if (is_split_union(value))
        return emit_box(emitter, convert_members(emitter, value, type_any));
    if (type_is_primitive(value.type))
        return box_primitive(emitter, value.type, value.leaves[0]);
    if (value.type->concrete) {
        LLVMValueRef box = emit_allocation(emitter, value.type);
        emit_store_cell(emitter, value.type, emit_offset(emitter, box, sizeof(Object)),
                        emit_region(emitter, REGION_IMMUTABLE), value);
        return box;
    }
    Held *elements = HEAP_ARRAY(Held, value.type->count);
    for (uint32_t i = 0; i < value.type->count; i++)
        elements[i] = held_part(value, i);
    return box_tuple(emitter, elements, value.type->count);
}

static LLVMValueRef *constant_leaves(Emitter *emitter, Value value, const Shape *shape)
{
    uint64_t *words = HEAP_ARRAY(uint64_t, shape->leaf_count);
    shape_unbox(shape, value, words);
    LIST_PUSH(&emitter->roots, words);
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        leaves[i] = shape->leaves[i].kind == LEAF_REFERENCE
                        ? emit_object(emitter, (Value)(uintptr_t)words[i])
                        : emit_from_word(emitter, emit_word(emitter, words[i]), shape->leaves[i].kind);
    return leaves;
}

static void place_part(Emitter *emitter, LLVMValueRef *leaves, const Part *part, Held value)
{
    if (part->shape->kind == SHAPE_BOXED)
        leaves[part->first_leaf] = emit_box(emitter, value);
    else if (part->shape->leaf_count)
        memcpy(leaves + part->first_leaf, emit_leaves(emitter, value, part->shape->type),
               part->shape->leaf_count * sizeof *leaves);
}

static LLVMValueRef *as_member(Emitter *emitter, Held value, const Shape *shape, uint32_t index)
{
    LLVMValueRef *leaves = unused_leaves(emitter, shape);
    leaves[0] = llvm.ConstInt(emitter->byte, index, false);
    place_part(emitter, leaves, &shape->parts[index], value);
    return leaves;
}

static LLVMValueRef *union_leaves(Emitter *emitter, Held value, const Shape *shape)
{
    LIST(uint32_t) possible = {0};
    for (uint32_t i = 0; i < shape->part_count; i++) {
        if (subtype(value.type, shape->parts[i].shape->type))
            return as_member(emitter, value, shape, i);
        if (types_may_overlap(value.type, shape->parts[i].shape->type))
            LIST_PUSH(&possible, i);
    }
    Junction junction = {0};
    for (uint32_t i = 0; i < possible.count; i++) {
        Type *member = shape->parts[possible.items[i]].shape->type;
        LLVMBasicBlockRef rest =
            i + 1 < possible.count ? emit_if(emitter, emit_isa(emitter, value, member)) : NULL;
        junction_add(emitter, &junction,
                     held_leaves(shape->type, as_member(emitter, value, shape, possible.items[i])));
        if (rest)
            emit_move_to(emitter, rest);
    }
    return emit_leaves(emitter, junction_result(emitter, &junction, fact_of_type(shape->type)), shape->type);
}

Held emit_field(Emitter *emitter, Held value, uint32_t index)
{
    if (value.leaves)
        return held_part(value, index);
    Value known = value.constant ? field_get(value.constant, index) : NULL;
    if (known)
        return held_constant(known);
    Type *type = type_field(value.type, index);
    LLVMValueRef box = emit_box(emitter, value);
    if (!value.type->concrete)
        return held_box(
            type, CALL_C(emitter, field_get, emitter->pointer, CALL_ANY, box, emit_word(emitter, index)));
    bool assigned = value.type->family == family_tuple || index < value.type->family->assigned_count;
    return emit_load_cell(emitter, type, emit_field_address(emitter, box, value.type, index),
                          emit_region(emitter, REGION_IMMUTABLE), assigned);
}

static LLVMValueRef *tuple_leaves(Emitter *emitter, Held value, const Shape *shape)
{
    if (!value.leaves && !value.type->concrete)
        value.type = shape->type;
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
    for (uint32_t i = 0; i < shape->part_count; i++)
        place_part(emitter, leaves, &shape->parts[i], emit_field(emitter, value, i));
    return leaves;
}

LLVMValueRef *emit_leaves(Emitter *emitter, Held value, Type *type)
{
    const Shape *shape = shape_of(type);
    if (value.leaves && value.type == type)
        return value.leaves;
    if (!shape->leaf_count || !types_may_overlap(value.type, type))
        return unused_leaves(emitter, shape);
    if (is_split_union(value))
        return emit_leaves(emitter, convert_members(emitter, value, type), type);
    if (shape->kind == SHAPE_BOXED)
        return heap_copy(&(LLVMValueRef){emit_box(emitter, value)}, sizeof(LLVMValueRef));
    if (shape->kind == SHAPE_UNION)
        return union_leaves(emitter, value, shape);
    if (!type->concrete || value.leaves)
        return tuple_leaves(emitter, value, shape);
    if (value.constant)
        return constant_leaves(emitter, value.constant, shape);
    return emit_load_cell(emitter, type, emit_offset(emitter, value.box, sizeof(Object)),
                          emit_region(emitter, REGION_IMMUTABLE), true)
        .leaves;
}

LLVMValueRef emit_primitive(Emitter *emitter, Held value)
{
    return emit_leaves(emitter, value, value.type)[0];
}

Held emit_narrow(Emitter *emitter, Held value, Type *type)
{
    Type *meet = type_meet(value.type, type);
    if (meet == value.type)
        return value;
    Held narrow = value.box || meet == type_bottom ? held_box(meet, value.box)
                                                   : held_leaves(meet, emit_leaves(emitter, value, meet));
    narrow.defined = value.defined;
    return narrow;
}

Held emit_as_known(Emitter *emitter, Held value, Fact fact)
{
    if (!fact.constant || value.type == type_bottom)
        return emit_narrow(emitter, value, fact.type);
    Held known = held_constant(fact.constant);
    known.defined = value.defined;
    return known;
}

Held emit_struct(Emitter *emitter, Type *type, const Held *fields, size_t count)
{
    const Shape *shape = shape_of(type);
    if (shape->kind != SHAPE_BOXED) {
        LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
        for (uint32_t i = 0; i < shape->part_count; i++)
            place_part(emitter, leaves, &shape->parts[i], fields[i]);
        return held_leaves(type, leaves);
    }
    LLVMValueRef box = emit_allocation(emitter, type);
    for (uint32_t i = 0; i < count; i++)
        emit_store_cell(emitter, type_field(type, i), emit_field_address(emitter, box, type, i),
                        emit_field_region(emitter, type, i), fields[i]);
    return held_box(type, box);
}

Held emit_tuple(Emitter *emitter, Type *type, const Held *elements, size_t count)
{
    if (type->concrete || shape_of(type)->kind == SHAPE_STRUCT)
        return emit_struct(emitter, type, elements, count);
    return held_box(type, box_tuple(emitter, elements, count));
}
