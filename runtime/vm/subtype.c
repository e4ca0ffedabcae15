/* Subtyping. A `where` on the left must hold for all values of its variable, and one on the right
 * for some value, which is narrowed down as the comparison goes on. */
#include "runtime/vm/subtype.h"

#include "runtime/vm/thread.h"

/* What is known of a variable whose value is being looked for. A variable without one is rigid. */
typedef struct Unknown {
    Type *variable;
    Value exact;
    Type *lower, *upper;
    uint32_t covariant_uses;
    bool used_invariantly;
    struct Unknown *outer;
} Unknown;

typedef struct {
    Unknown *unknowns;
    uint32_t count;
    uint32_t invariant_depth;
} Search;

static bool below(Type *a, Type *b, Search *search);
static bool same(Value a, Value b, Search *search);

static Unknown *unknown_of(Value value, const Search *search)
{
    Unknown *unknown = search->unknowns;
    while (unknown && unknown->variable != value)
        unknown = unknown->outer;
    return unknown;
}

static void open_unknown(Search *search, Unknown *unknown, Type *variable)
{
    *unknown = (Unknown){variable, NULL, type_bottom, variable->upper, 0, false, search->unknowns};
    search->unknowns = unknown;
    search->count++;
}

/* A variable that stands twice for whole arguments, and never inside another type, is one concrete type. */
static bool is_consistent(const Unknown *unknown)
{
    const Type *lower = unknown->lower;
    return unknown->covariant_uses < 2 || unknown->used_invariantly || lower->concrete ||
           lower->kind == TYPE_VARIABLE;
}

static bool fix_unknown(Unknown *unknown, Value value, Search *search)
{
    if (unknown->exact)
        return same(unknown->exact, value, search);
    unknown->used_invariantly = true;
    if (!is_type_object(value)) {
        unknown->exact = value;
        return unknown->lower == type_bottom && unknown->upper == type_any;
    }
    /* A bound is covariant, wherever its variable stands. */
    uint32_t depth = search->invariant_depth;
    search->invariant_depth = 0;
    bool fits = below(unknown->lower, value, search) && below(value, unknown->upper, search);
    search->invariant_depth = depth;
    unknown->exact = fits ? value : NULL;
    return fits;
}

static bool raise_unknown(Unknown *unknown, Type *type, Search *search)
{
    if (unknown->exact)
        return is_type_object(unknown->exact) && below(type, unknown->exact, search);
    if (!below(type, unknown->upper, search))
        return false;
    Type *value = type_singleton_value(type);
    if (value && !search->invariant_depth && below(type_of(value), unknown->upper, search))
        type = type_of(value);
    unknown->lower = type_union_pair(unknown->lower, type);
    unknown->covariant_uses++;
    unknown->used_invariantly |= search->invariant_depth > 0;
    return true;
}

static bool lower_unknown(Unknown *unknown, Type *type, Search *search)
{
    if (unknown->exact)
        return is_type_object(unknown->exact) && below(unknown->exact, type, search);
    if (!below(unknown->lower, type, search))
        return false;
    if (!type->open && !unknown->upper->open)
        unknown->upper = type_meet(unknown->upper, type);
    return true;
}

static bool same_parameters(const Type *a, const Type *b, Search *search)
{
    search->invariant_depth++;
    bool equal = true;
    for (uint32_t i = 0; equal && i < a->count; i++)
        equal = same(a->parameters[i], b->parameters[i], search);
    search->invariant_depth--;
    return equal;
}

static bool same(Value a, Value b, Search *search)
{
    if (a == b)
        return true;
    Unknown *unknown = unknown_of(b, search);
    if (unknown)
        return fix_unknown(unknown, a, search);
    unknown = unknown_of(a, search);
    if (unknown)
        return fix_unknown(unknown, b, search);
    if (!is_type_object(a) || !is_type_object(b))
        return values_identical(a, b);
    Type *left = a, *right = b;
    if (left->kind == TYPE_DATA && right->kind == TYPE_DATA) {
        if (left->family != right->family || (!left->open && !right->open))
            return false;
        if (left->family != family_tuple)
            return same_parameters(left, right, search);
    } else if (left->kind != right->kind && left->kind != TYPE_UNION && right->kind != TYPE_UNION) {
        return false;
    }
    return below(left, right, search) && below(right, left, search);
}

/* A failed attempt must leave the unknowns as they were. */
static bool attempt(Type *a, Type *b, Search *search)
{
    if (!search->count || (!a->open && !b->open))
        return below(a, b, search);
    Unknown saved[search->count];
    size_t count = 0;
    for (const Unknown *unknown = search->unknowns; unknown; unknown = unknown->outer)
        saved[count++] = *unknown;
    if (below(a, b, search))
        return true;
    Unknown *unknown = search->unknowns;
    for (size_t i = 0; i < count; i++, unknown = unknown->outer)
        *unknown = saved[i];
    return false;
}

static bool below_some_member(Type *a, const Type *b, Search *search)
{
    for (uint32_t i = 0; i < b->count; i++)
        if (attempt(a, b->parameters[i], search))
            return true;
    return false;
}

static bool all_members_below(const Type *a, Type *b, Search *search)
{
    for (uint32_t i = 0; i < a->count; i++)
        if (!below(a->parameters[i], b, search))
            return false;
    return true;
}

/* Tuple{Union{A, B}} is Union{Tuple{A}, Tuple{B}}. */
static bool below_when_split(const Type *a, Type *b, Search *search)
{
    for (uint32_t i = 0; a->family == family_tuple && i < a->count; i++) {
        Type *element = a->parameters[i];
        if (element->kind != TYPE_UNION)
            continue;
        Type **elements = heap_copy(a->parameters, a->count * sizeof(Value));
        for (uint32_t j = 0; j < element->count; j++) {
            elements[i] = element->parameters[j];
            if (!below(type_tuple_of(elements, a->count), b, search))
                return false;
        }
        return true;
    }
    return false;
}

static Type *body_with_fresh_variable(const Type *where, Type **fresh)
{
    *fresh = type_variable_new(where->variable->name, where->variable->upper);
    return type_substitute(where->body, &where->variable, (Value[]){*fresh}, 1);
}

static bool below_for_some(Type *a, const Type *b, Search *search)
{
    Type *variable = b->variable, *body = b->body;
    if (unknown_of(variable, search) || type_mentions(a, variable))
        body = body_with_fresh_variable(b, &variable);
    Unknown unknown;
    open_unknown(search, &unknown, variable);
    uint32_t depth = search->invariant_depth;
    search->invariant_depth = 0;
    bool holds = below(a, body, search) && is_consistent(&unknown);
    search->invariant_depth = depth;
    search->unknowns = unknown.outer;
    search->count--;
    return holds;
}

/* Inside a parameter, the unknowns are chosen before the variable, and so cannot depend on it. */
static bool below_for_all(const Type *a, Type *b, Search *search)
{
    Type *fresh;
    bool holds = below(body_with_fresh_variable(a, &fresh), b, search);
    for (const Unknown *unknown = search->unknowns; search->invariant_depth && unknown;
         unknown = unknown->outer)
        holds &= !unknown->exact || !type_mentions(unknown->exact, fresh);
    return holds;
}

static const Type *vararg_of(Type *const *elements, size_t count)
{
    return count && elements[count - 1]->kind == TYPE_VARARG ? elements[count - 1] : NULL;
}

static bool lengths_agree(const Type *rest_a, const Type *rest_b, size_t extra, Search *search)
{
    if (!rest_b->length)
        return true;
    if (!rest_a)
        return same(box_int((int64_t)extra), rest_b->length, search);
    Value length = !extra && rest_a->length ? rest_a->length : type_variable_new(symbol_from("N"), type_any);
    return same(length, rest_b->length, search);
}

static bool elements_below(Type *const *elements, size_t count, const Type *tuple, Search *search)
{
    const Type *rest_a = vararg_of(elements, count);
    const Type *rest_b = vararg_of((Type *const *)tuple->parameters, tuple->count);
    size_t fixed_a = count - !!rest_a, fixed_b = tuple->count - !!rest_b;
    if (fixed_a < fixed_b || (!rest_b && (rest_a || fixed_a != fixed_b)))
        return false;
    for (size_t i = 0; i < fixed_a; i++)
        if (!below(elements[i], type_tuple_element(tuple, i), search))
            return false;
    /* Twice, since any number of elements counts as several uses of a variable. */
    for (int use = 0; rest_a && use < 2; use++)
        if (!below(rest_a->body, rest_b->body, search))
            return false;
    return !rest_b || lengths_agree(rest_a, rest_b, fixed_a - fixed_b, search);
}

static bool is_kind(const Type *type)
{
    return type == type_data_type || type == type_union || type == type_union_all;
}

static bool data_below(Type *a, Type *b, Search *search)
{
    if (a->family == family_type && b->family != family_type)
        return is_type(a->parameters[0]) && type_of(a->parameters[0]) == b;
    if (b->family == family_type && is_kind(a)) {
        Unknown *unknown = unknown_of(b->parameters[0], search);
        return unknown && fix_unknown(unknown, type_variable_new(unknown->variable->name, type_any), search);
    }
    a = type_ancestor(a, b->family);
    if (!a || a == b)
        return a;
    if (b->family == family_tuple)
        return elements_below((Type *const *)a->parameters, a->count, b, search);
    return (a->open || b->open) && same_parameters(a, b, search);
}

static bool variable_below(Type *a, Type *b, Search *search)
{
    Unknown *unknown = unknown_of(a, search);
    if (unknown)
        return lower_unknown(unknown, b, search);
    return (b->kind == TYPE_UNION && b->open && below_some_member(a, b, search)) ||
           below(a->upper, b, search);
}

static bool below(Type *a, Type *b, Search *search)
{
    if (a == b || b == type_any || a == type_bottom)
        return true;
    if (a->kind == TYPE_UNION)
        return all_members_below(a, b, search);
    Unknown *unknown = b->kind == TYPE_VARIABLE ? unknown_of(b, search) : NULL;
    if (unknown)
        return raise_unknown(unknown, a, search);
    if (a->kind == TYPE_VARIABLE)
        return variable_below(a, b, search);
    if (a->kind == TYPE_WHERE)
        return (b->kind == TYPE_UNION && below_some_member(a, b, search)) || below_for_all(a, b, search);
    if (b->kind == TYPE_WHERE)
        return below_for_some(a, b, search);
    if (b->kind == TYPE_UNION)
        return below_some_member(a, b, search) || below_when_split(a, b, search);
    return a->kind == TYPE_DATA && b->kind == TYPE_DATA && data_below(a, b, search);
}

bool subtype(Type *a, Type *b)
{
    return below(a, b, &(Search){0});
}

bool types_equal(Type *a, Type *b)
{
    if (a->kind == TYPE_VARARG && b->kind == TYPE_VARARG)
        return values_identical(a->body, b->body) && values_identical(a->length, b->length);
    return a == b || (subtype(a, b) && subtype(b, a));
}

static Value value_found(const Unknown *unknown, bool leaves)
{
    Value value = unknown->exact;
    if (!value && (unknown->lower->concrete || (leaves && unknown->lower != type_bottom)))
        value = unknown->lower;
    return value && is_type_object(value) && ((Type *)value)->open ? NULL : value;
}

bool subtype_match(Type *const *types, size_t count, Type *tuple, Type *const *variables,
                   size_t variable_count, Value *values)
{
    Unknown unknowns[variable_count + 1];
    Search search = {0};
    for (size_t i = 0; i < variable_count; i++)
        open_unknown(&search, &unknowns[i], variables[i]);
    if (!elements_below(types, count, tuple, &search))
        return false;
    bool leaves = true;
    for (size_t i = 0; i < count; i++)
        leaves &= type_is_leaf(types[i]);
    for (size_t i = 0; i < variable_count; i++) {
        if (!is_consistent(&unknowns[i]))
            return false;
        if (values)
            values[i] = value_found(&unknowns[i], leaves);
    }
    return true;
}

Type *type_ancestor(Type *data_type, const Family *family)
{
    const Family *own = data_type->family;
    while (own != family && own != type_any->family && own->complete)
        own = own->super->family;
    if (own != family)
        return family == type_any->family ? type_any : NULL;
    while (data_type->family != family)
        data_type = type_supertype(data_type);
    return data_type;
}

Type *type_tuple_element(const Type *tuple, size_t index)
{
    const Type *rest = vararg_of((Type *const *)tuple->parameters, tuple->count);
    if (rest && index + 1 >= tuple->count)
        return rest->body;
    return index < tuple->count ? tuple->parameters[index] : NULL;
}
