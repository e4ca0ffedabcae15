/* Which of two methods that both apply is the more specific. A subtype always is. Otherwise Julia's
 * manual leaves the order to rules of thumb, which this follows for the cases that programs meet. */
#include "runtime/vm/method.h"
#include "runtime/vm/subtype.h"

typedef struct {
    bool more, less;
    bool unordered; /* in some place the types differ, and neither is the narrower */
} Order;

static void compare(Type *a, Type *b, Order *order);

/* Where both take any number of values, but after different numbers of others, the last place only breaks
 * a tie. */
static void compare_tuples(Type *a, Type *b, Order *order)
{
    const Type *left = type_unwrap(a), *right = type_unwrap(b);
    size_t count = left->count > right->count ? left->count : right->count;
    bool last_breaks_tie =
        left->count != right->count && !type_is_fixed_tuple(left) && !type_is_fixed_tuple(right);
    for (size_t i = 0; i < count; i++) {
        Type *x = type_tuple_element(left, i), *y = type_tuple_element(right, i);
        if (x && y && !(i + 1 == count && last_breaks_tie && order->more != order->less))
            compare(type_rewrap(x, a), type_rewrap(y, b), order);
    }
}

/* A fixed number, such as the 1 of a vector, counts for more than any type beside it. */
static void compare_parameters(Type *a, Type *b, Order *order)
{
    const Type *left = type_unwrap(a), *right = type_unwrap(b);
    Order types = {0}, values = {0};
    for (uint32_t i = 0; i < left->count; i++) {
        Value x = left->parameters[i], y = right->parameters[i];
        if (is_type_object(x) && is_type_object(y)) {
            compare(type_rewrap(x, a), type_rewrap(y, b), &types);
        } else {
            values.more |= is_type_object(y);
            values.less |= is_type_object(x);
        }
    }
    *order = values.more != values.less ? values : types;
}

/* A union is the more specific if one of its members is. */
static bool has_narrower_member(Type *a, Type *b)
{
    Type *members = type_unwrap(a);
    for (uint32_t i = 0; members->kind == TYPE_UNION && i < members->count; i++) {
        Order order = {0};
        Type *member = type_rewrap(members->parameters[i], a);
        if (types_may_overlap(member, b))
            compare(member, b, &order);
        if (order.more && !order.less)
            return true;
    }
    return false;
}

static void compare_unrelated(Type *a, Type *b, Order *order)
{
    Type *left = type_unwrap(a), *right = type_unwrap(b);
    if (left->kind == TYPE_UNION || right->kind == TYPE_UNION) {
        bool more = left->kind == TYPE_UNION && has_narrower_member(a, b);
        bool less = right->kind == TYPE_UNION && has_narrower_member(b, a);
        order->more |= more && !less;
        order->less |= less && !more;
    } else if (!left->family || !right->family) {
        return;
    } else if (left->family == right->family) {
        (left->family == family_tuple ? compare_tuples : compare_parameters)(a, b, order);
    } else {
        order->more |= left->family == family_type || type_ancestor(left, right->family);
        order->less |= right->family == family_type || type_ancestor(right, left->family);
    }
}

static void compare(Type *a, Type *b, Order *order)
{
    bool narrower = subtype(a, b), wider = subtype(b, a);
    Order own = {.more = narrower && !wider, .less = wider && !narrower};
    if (!narrower && !wider) {
        compare_unrelated(a, b, &own);
        own.unordered |= own.more == own.less;
    }
    order->more |= own.more;
    order->less |= own.less;
    order->unordered |= own.unordered;
}

bool method_more_specific(const Method *a, const Method *b)
{
    if (subtype(b->signature, a->signature))
        return subtype(a->signature, b->signature) && a->first_world > b->first_world;
    if (subtype(a->signature, b->signature))
        return true;
    Order order = {0};
    compare_tuples(a->signature, b->signature, &order);
    /* The library's signatures are not Julia's, so a conflict with one does not show that Julia has any. */
    bool is_strict = !a->definition->source->library && !b->definition->source->library;
    if (is_strict && (order.unordered || (order.more && order.less)))
        return false;
    if (order.more != order.less)
        return order.more;
    if (a->variadic != b->variadic)
        return b->variadic;
    return !order.more && a->parameters->count > b->parameters->count;
}
