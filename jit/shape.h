/* How compiled code holds a value: as a list of "leaves", each of which fits a register. */
#ifndef LAPSE_JIT_SHAPE_H
#define LAPSE_JIT_SHAPE_H

#include "runtime/vm/type.h"

typedef enum {
    LEAF_BOOL,
    LEAF_8,
    LEAF_16,
    LEAF_32,
    LEAF_64,
    LEAF_FLOAT32,
    LEAF_FLOAT,
    LEAF_POINTER,
    LEAF_REFERENCE
} LeafKind;

typedef struct {
    LeafKind kind;
    uint32_t offset; /* in a cell, if the type is concrete */
    Type *referent;  /* of a reference that is sure to be set; otherwise null */
} Leaf;

typedef enum {
    SHAPE_EMPTY, /* no leaves: the type has one value or none */
    SHAPE_PRIMITIVE,
    SHAPE_STRUCT, /* the leaves of each field; also for tuples whose elements are abstract */
    SHAPE_UNION,  /* the index of a member, then the leaves of each; only that member's mean anything */
    SHAPE_BOXED,  /* a reference */
} ShapeKind;

typedef struct {
    const struct Shape *shape;
    uint32_t first_leaf;
} Part;

typedef struct Shape {
    ShapeKind kind;
    Type *type;
    uint32_t leaf_count, part_count;
    Leaf *leaves;
    Part *parts;
} Shape;

const Shape *shape_of(Type *type);

/* Converts between a value and its leaves, each in a word. */
Value shape_box(const Shape *shape, const uint64_t *words);
void shape_unbox(const Shape *shape, Value value, uint64_t *words);

#endif
