#include "jit/fact.h"

#include "runtime/vm/layout.h"

/* Types deeper than this come from recursion that builds them, and tell nothing useful. */
enum { DEPTH_LIMIT = 24 };

Fact fact_of_type(Type *type)
{
    if (type->open || type->depth > DEPTH_LIMIT)
        return (Fact){.type = type_any};
    return (Fact){.type = type, .constant = type_only_value(type)};
}

Fact fact_of_value(Value value)
{
    bool is_open_type = is_type(value) && ((Type *)value)->open;
    return (Fact){.type = is_open_type ? type_of(value) : dispatch_type_of(value), .constant = value};
}

static Type *common_supertype(const Type *members)
{
    Type *joined = type_bottom;
    bool has_nothing = false;
    for (uint32_t i = 0; i < members->count; i++) {
        if (members->parameters[i] == type_nothing)
            has_nothing = true;
        else
            joined = type_join(joined, members->parameters[i]);
    }
    return has_nothing ? type_union_pair(joined, type_nothing) : joined;
}

static Type *covering(Type *a, Type *b)
{
    if (subtype(b, a))
        return a;
    if (subtype(a, b))
        return b;
    Type *both = type_union_pair(a, b);
    return type_member_count(both) > UNION_LIMIT ? common_supertype(both) : both;
}

bool fact_widen(Fact *fact, Fact other)
{
    const Fact before = *fact;
    if (fact->type == type_bottom) {
        *fact = other;
    } else if (other.type != type_bottom) {
        if (!values_identical(fact->constant, other.constant))
            fact->constant = NULL;
        fact->type = covering(fact->type, other.type);
    }
    fact->maybe_undefined = before.maybe_undefined || other.maybe_undefined;
    return fact->type != before.type || fact->constant != before.constant ||
           fact->maybe_undefined != before.maybe_undefined;
}

Fact fact_narrowed(Fact fact, Type *type)
{
    Type *meet = type_meet(fact.type, type);
    return meet == fact.type ? fact : fact_of_type(meet);
}

Type *fact_as_type(Fact fact)
{
    return fact.constant && is_type(fact.constant) && !((Type *)fact.constant)->open ? fact.constant : NULL;
}

/* A tuple knows that an element is a type, but not which. */
static Type *as_element(Type *type)
{
    Type *element = type_bottom;
    for (uint32_t i = 0; i < type_member_count(type); i++) {
        Type *member = type_member(type, i), *value = type_singleton_value(member);
        if (type_unwrap(member)->family == family_type)
            member = value ? type_of(value) : type_type;
        element = type_union_pair(element, member);
    }
    return element;
}

Fact fact_of_tuple(const Fact *elements, size_t count)
{
    Type **types = HEAP_ARRAY(Type *, count);
    Value *constants = HEAP_ARRAY(Value, count);
    bool constant = true;
    for (size_t i = 0; i < count; i++) {
        types[i] = as_element(elements[i].type);
        constants[i] = elements[i].constant;
        constant &= constants[i] != NULL;
    }
    return constant ? fact_of_value(tuple_new(constants, count)) : fact_of_type(type_tuple_of(types, count));
}

Type *type_without(Type *type, Type *removed)
{
    Type *rest = type_bottom;
    for (uint32_t i = 0; i < type_member_count(type); i++)
        if (!subtype(type_member(type, i), removed))
            rest = type_union_pair(rest, type_member(type, i));
    return rest;
}
