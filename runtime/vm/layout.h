/* Where the fields of a concrete type lie. A field or array element is a "cell": it holds a small
 * immutable value in place, and any other as a reference. */
#ifndef LAPSE_VM_LAYOUT_H
#define LAPSE_VM_LAYOUT_H

#include "runtime/vm/type.h"

/* Compiled code keeps a value that is stored in place in registers, which bounds its size. */
enum { LAYOUT_IN_PLACE_LIMIT = 192 };

typedef struct {
    Type *type;
    uint32_t offset; /* from the start of the payload */
} Field;

struct Layout {
    uint32_t size, alignment;
    bool in_place;
    bool scanned;            /* it holds a reference or a Ptr */
    int32_t first_reference; /* the offset of one, which is null in a cell never assigned; or -1 */
    Value only_value;        /* of an immutable type of no size */
    uint32_t count;
    Field fields[];
};

const Layout *layout_compute(Type *concrete);

static inline const Layout *layout_of(Type *concrete)
{
    const Layout *layout = concrete->layout;
    return layout ? layout : layout_compute(concrete);
}

/* The layout of a cell of any type. That of a reference has `in_place` false. */
const Layout *cell_layout(Type *type);

/* The value of a type that has just one, such as Nothing or Type{Int}; otherwise null. */
Value type_only_value(Type *type);

#endif
