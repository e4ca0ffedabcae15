#include "jit/shape.h"

#include "jit/fact.h"
#include "runtime/vm/layout.h"

enum { LEAF_LIMIT = 48 };

static LeafKind leaf_kind_of(const Type *primitive)
{
    const Family *family = primitive->family;
    if (primitive == type_bool)
        return LEAF_BOOL;
    if (family->form == FORM_FLOAT)
        return primitive == type_float32 ? LEAF_FLOAT32 : LEAF_FLOAT;
    if (family->form == FORM_POINTER)
        return LEAF_POINTER;
    return (LeafKind)(LEAF_8 + __builtin_ctz(family->width));
}

static Shape *single_leaf(ShapeKind kind, Type *type, Leaf leaf)
{
    Shape *shape = HEAP_NEW(Shape);
    *shape = (Shape){kind, type, 1, 0, heap_copy(&leaf, sizeof leaf), NULL};
    return shape;
}

static Shape *boxed(Type *type)
{
    return single_leaf(SHAPE_BOXED, type, (Leaf){LEAF_REFERENCE, 0, type});
}

static Shape *composite(ShapeKind kind, Type *type, uint32_t part_count)
{
    bool is_union = kind == SHAPE_UNION;
    Shape *shape = HEAP_NEW(Shape);
    *shape = (Shape){kind, type, 0, part_count, NULL, HEAP_ARRAY(Part, part_count)};
    LIST(Leaf) leaves = {0};
    if (is_union)
        LIST_PUSH(&leaves, (Leaf){LEAF_8, 0, NULL});
    for (uint32_t i = 0; i < part_count; i++) {
        Type *part_type = is_union ? type->parameters[i] : type_field(type, i);
        const Shape *part =
            type->concrete && !cell_layout(part_type)->in_place ? boxed(part_type) : shape_of(part_type);
        shape->parts[i] = (Part){part, leaves.count};
        for (uint32_t j = 0; j < part->leaf_count; j++) {
            Leaf leaf = part->leaves[j];
            leaf.offset += type->concrete ? layout_of(type)->fields[i].offset : 0;
            leaf.referent = is_union ? NULL : leaf.referent;
            LIST_PUSH(&leaves, leaf);
        }
    }
    shape->leaves = leaves.items;
    shape->leaf_count = leaves.count;
    return shape;
}

/* A union of references and empty values is as cheap boxed. */
static bool saves_boxes(const Type *members)
{
    for (uint32_t i = 0; i < members->count; i++) {
        ShapeKind kind = shape_of(members->parameters[i])->kind;
        if (kind != SHAPE_EMPTY && kind != SHAPE_BOXED)
            return true;
    }
    return false;
}

static const Shape *new_shape(Type *type)
{
    if (type == type_bottom || type_only_value(type))
        return composite(SHAPE_EMPTY, type, 0);
    if (type_is_primitive(type))
        return single_leaf(SHAPE_PRIMITIVE, type, (Leaf){leaf_kind_of(type), 0, NULL});
    if (type->concrete)
        return cell_layout(type)->in_place ? composite(SHAPE_STRUCT, type, type_field_count(type))
                                           : boxed(type);
    const Shape *shape = NULL;
    if (type->kind == TYPE_UNION && type->count <= UNION_LIMIT && saves_boxes(type))
        shape = composite(SHAPE_UNION, type, type->count);
    else if (type_is_fixed_tuple(type) && type->count <= LEAF_LIMIT)
        shape = composite(SHAPE_STRUCT, type, type->count);
    return shape && shape->leaf_count <= LEAF_LIMIT ? shape : boxed(type);
}

const Shape *shape_of(Type *type)
{
    if (!type->shape)
        type->shape = new_shape(type);
    return type->shape;
}

Value shape_box(const Shape *shape, const uint64_t *words)
{
    switch (shape->kind) {
    case SHAPE_EMPTY:
        return type_only_value(shape->type);
    case SHAPE_PRIMITIVE:
        return box_bits(shape->type, words[0]);
    case SHAPE_UNION: {
        const Part *member = &shape->parts[(uint8_t)words[0]];
        return shape_box(member->shape, words + member->first_leaf);
    }
    case SHAPE_STRUCT: {
        Value fields[shape->part_count];
        for (uint32_t i = 0; i < shape->part_count; i++)
            fields[i] = shape_box(shape->parts[i].shape, words + shape->parts[i].first_leaf);
        return shape->type->concrete ? struct_new(shape->type, fields, shape->part_count)
                                     : tuple_new(fields, shape->part_count);
    }
    default:
        return (Value)(uintptr_t)words[0];
    }
}

void shape_unbox(const Shape *shape, Value value, uint64_t *words)
{
    if (shape->kind == SHAPE_PRIMITIVE || shape->kind == SHAPE_BOXED)
        words[0] = shape->kind == SHAPE_BOXED ? (uintptr_t)value : bits_of(value);
    for (uint32_t i = 0; i < shape->part_count; i++) {
        const Part *part = &shape->parts[i];
        if (shape->kind == SHAPE_STRUCT) {
            shape_unbox(part->shape, field_get(value, i), words + part->first_leaf);
        } else if (value_isa(value, part->shape->type)) {
            words[0] = i;
            shape_unbox(part->shape, value, words + part->first_leaf);
            return;
        }
    }
}
