/* What two types have in common: overlap, meet and join. */
#include "runtime/vm/subtype.h"

static Type *widest_form(Type *type)
{
    while (type->kind == TYPE_WHERE || type->kind == TYPE_VARIABLE)
        type = type->kind == TYPE_WHERE ? type->body : type->upper;
    return type;
}

static bool parameters_may_agree(Value a, Value b)
{
    bool open_a = is_type_object(a) && ((Type *)a)->open, open_b = is_type_object(b) && ((Type *)b)->open;
    if (!open_a && !open_b)
        return values_identical(a, b);
    if (!open_a || !open_b) {
        Type *pattern = open_a ? a : b;
        Value given = open_a ? b : a;
        if (!is_type_object(given) || given == type_bottom)
            return pattern->kind == TYPE_VARIABLE || given == type_bottom;
        return types_may_overlap(pattern, given);
    }
    /* Both could be the empty union. */
    return ((Type *)a)->kind != TYPE_DATA || ((Type *)b)->kind != TYPE_DATA || types_may_overlap(a, b);
}

bool types_may_match(Type *const *types, size_t count, Type *tuple)
{
    const Type left = {.parameters = (Value *)types, .count = (uint32_t)count, .family = family_tuple};
    size_t fixed_a = count - !type_is_fixed_tuple(&left),
           fixed_b = tuple->count - !type_is_fixed_tuple(tuple);
    for (size_t i = 0; i < fixed_a || i < fixed_b; i++) {
        Type *a = type_tuple_element(&left, i), *b = type_tuple_element(tuple, i);
        if (!a || !b || !types_may_overlap(a, b))
            return false;
    }
    return true;
}

static bool kind_may_hold(const Type *kind, const Type *types)
{
    Type *value = type_singleton_value(types);
    if (value)
        return kind == type_of(value);
    return kind == type_data_type || kind == type_union || kind == type_union_all;
}

static bool data_may_overlap(Type *a, Type *b)
{
    if ((a->family == family_type) != (b->family == family_type))
        return a->family == family_type ? kind_may_hold(b, a) : kind_may_hold(a, b);
    Type *raised = type_ancestor(a, b->family), *other = b;
    if (!raised) {
        raised = type_ancestor(b, a->family);
        other = a;
    }
    if (!raised)
        return false;
    if (raised->family == family_tuple)
        return types_may_match((Type *const *)raised->parameters, raised->count, other);
    for (uint32_t i = 0; i < raised->count; i++)
        if (!parameters_may_agree(raised->parameters[i], other->parameters[i]))
            return false;
    return true;
}

bool types_may_overlap(Type *a, Type *b)
{
    if (type_is_leaf(a) && !b->open && a->family != family_tuple)
        return subtype(a, b);
    if (type_is_leaf(b) && !a->open && b->family != family_tuple)
        return subtype(b, a);
    a = widest_form(a);
    b = widest_form(b);
    if (a->kind != TYPE_UNION && b->kind != TYPE_UNION)
        return a == type_any || b == type_any || data_may_overlap(a, b);
    for (uint32_t i = 0; i < type_member_count(a); i++)
        for (uint32_t j = 0; j < type_member_count(b); j++)
            if (types_may_overlap(type_member(a, i), type_member(b, j)))
                return true;
    return false;
}

Type *type_meet(Type *a, Type *b)
{
    if (subtype(a, b))
        return a;
    if (subtype(b, a))
        return b;
    if (a->kind != TYPE_UNION && b->kind != TYPE_UNION)
        return !types_may_overlap(a, b) ? type_bottom : a->concrete ? a : b;
    Type *meet = type_bottom;
    for (uint32_t i = 0; i < type_member_count(a); i++)
        for (uint32_t j = 0; j < type_member_count(b); j++)
            meet = type_union_pair(meet, type_meet(type_member(a, i), type_member(b, j)));
    return meet;
}

static Type *join_tuples(const Type *a, const Type *b)
{
    size_t fixed_a = a->count - !type_is_fixed_tuple(a), fixed_b = b->count - !type_is_fixed_tuple(b);
    size_t count = fixed_a < fixed_b ? fixed_a : fixed_b;
    Type **elements = HEAP_ARRAY(Type *, count + 1);
    for (size_t i = 0; i < count; i++)
        elements[i] = type_join(a->parameters[i], b->parameters[i]);
    Type *rest = type_bottom;
    for (size_t i = count; i < a->count; i++)
        rest = type_join(rest, type_tuple_element(a, i));
    for (size_t i = count; i < b->count; i++)
        rest = type_join(rest, type_tuple_element(b, i));
    if (rest != type_bottom)
        elements[count++] = type_vararg_of(rest, NULL);
    return type_tuple_of(elements, count);
}

/* Parameters that differ become variables. */
static Type *join_relatives(const Type *a, const Type *b)
{
    Family *family = a->family;
    Value *parameters = HEAP_ARRAY(Value, a->count);
    LIST(Type *) variables = {0};
    for (uint32_t i = 0; i < a->count; i++) {
        parameters[i] = a->parameters[i];
        bool open = is_type_object(parameters[i]) && ((Type *)parameters[i])->open;
        if (open || !values_identical(parameters[i], b->parameters[i])) {
            const Type *declared = family->variables[i];
            parameters[i] = type_variable_new(
                declared->name, type_substitute(declared->upper, family->variables, parameters, i));
            LIST_PUSH(&variables, parameters[i]);
        }
    }
    return type_where_all(variables.items, variables.count, type_instantiate(family, parameters, a->count));
}

static Type *without_union(Type *type)
{
    type = widest_form(type);
    if (type->kind != TYPE_UNION)
        return type;
    Type *joined = type_bottom;
    for (uint32_t i = 0; i < type->count; i++)
        joined = type_join(joined, type->parameters[i]);
    return widest_form(joined);
}

Type *type_join(Type *a, Type *b)
{
    if (a == type_bottom || b == type_bottom) {
        Type *other = a == type_bottom ? b : a;
        return other->open ? type_join(other, other) : other;
    }
    if (!a->open && !b->open && (subtype(a, b) || subtype(b, a)))
        return subtype(a, b) ? b : a;
    a = without_union(a);
    b = without_union(b);
    if (a->family == family_tuple && b->family == family_tuple)
        return join_tuples(a, b);
    while (!type_ancestor(b, a->family))
        a = type_supertype(a);
    return join_relatives(a, type_ancestor(b, a->family));
}
