/* What inference knows of a value. */
#ifndef LAPSE_JIT_FACT_H
#define LAPSE_JIT_FACT_H

#include "runtime/vm/subtype.h"

/* Wider unions are replaced by a common supertype. */
enum { UNION_LIMIT = 4 };

typedef struct {
    Type *type;     /* the bottom type: there is no value */
    Value constant; /* or null */
    bool maybe_undefined;
} Fact;

Fact fact_of_type(Type *type);
Fact fact_of_value(Value value);
/* Widens `fact` to cover `other` too. True if it changed. */
bool fact_widen(Fact *fact, Fact other);
/* The part of a fact that has the type. */
Fact fact_narrowed(Fact fact, Type *type);
/* The type that a constant is, or null. */
Type *fact_as_type(Fact fact);
/* The tuple of such values. */
Fact fact_of_tuple(const Fact *elements, size_t count);

/* What is left of `type` without the members that are subtypes of `removed`. */
Type *type_without(Type *type, Type *removed);

#endif
