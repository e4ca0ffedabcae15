/* Relations between types. */
#ifndef LAPSE_VM_SUBTYPE_H
#define LAPSE_VM_SUBTYPE_H

#include "runtime/vm/type.h"

bool subtype(Type *a, Type *b);
bool types_equal(Type *a, Type *b);

static inline bool value_isa(Value value, Type *type)
{
    return type_of(value) == type || type == type_any || subtype(dispatch_type_of(value), type);
}

/* Whether Tuple{types...} is a subtype of `tuple` for some values of the variables. Those go to
 * `values`, with null for one that the types leave open. */
bool subtype_match(Type *const *types, size_t count, Type *tuple, Type *const *variables,
                   size_t variable_count, Value *values);

/* False only if no value has both types. Either may mention variables, which stand for anything
 * within their bounds. */
bool types_may_overlap(Type *a, Type *b);
/* The same for Tuple{types...} and `tuple`. */
bool types_may_match(Type *const *types, size_t count, Type *tuple);
/* A type that holds every value that has both. */
Type *type_meet(Type *a, Type *b);
/* The nearest common supertype that is no union. */
Type *type_join(Type *a, Type *b);

/* The supertype of a data type that is in the family, or null. */
Type *type_ancestor(Type *data_type, const Family *family);
/* The type of an element of a tuple type, or null if its values are too short to have it. */
Type *type_tuple_element(const Type *tuple, size_t index);

#endif
