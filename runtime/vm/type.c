/* Making types, and reading them. */
#include "runtime/vm/type.h"

#include "runtime/vm/layout.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"

#include <stdlib.h>

Type *type_allocate(TypeKind kind)
{
    Type *const kinds[] = {type_data_type, type_union, type_union_all, type_variable, type_vararg};
    Type *type = HEAP_NEW(Type);
    type->header.type = kinds[kind];
    type->kind = kind;
    type->hash = kind;
    return type;
}

/* The hash ignores which variable is which, so that it agrees with types_equal. */
static uint64_t hash_with(uint64_t hash, Value part)
{
    return hash_mix(hash, is_type_object(part) ? ((Type *)part)->hash : value_identity_hash(part));
}

static Family *younger(Family *family, Value part)
{
    Family *other = (is_type_object(part) ? (Type *)part : type_of(part))->owner;
    return !family || (other && other->serial > family->serial) ? other : family;
}

static void add_part(Type *type, Value part)
{
    type->hash = hash_with(type->hash, part);
    type->owner = younger(type->owner, part);
    if (!is_type_object(part))
        return;
    const Type *inner = part;
    type->open |= inner->open;
    if (inner->depth >= TYPE_DEPTH_LIMIT)
        error_raise_message("ErrorException", "a type is nested more than %d deep", TYPE_DEPTH_LIMIT);
    if (inner->depth >= type->depth)
        type->depth = inner->depth + 1;
}

Type *type_variable_new(Symbol *name, Type *upper)
{
    Type *variable = type_allocate(TYPE_VARIABLE);
    variable->name = name;
    variable->upper = upper;
    add_part(variable, upper);
    variable->open = true;
    return variable;
}

typedef struct Scope {
    const Type *variable;
    const struct Scope *outer;
} Scope;

/* Whether `wanted`, or with null any variable, is free in the value. */
static bool has_free(Value value, const Type *wanted, const Scope *scope)
{
    const Type *type = value;
    if (!type || !is_type_object(type) || !type->open)
        return false;
    if (type->kind == TYPE_VARIABLE) {
        while (scope && scope->variable != type)
            scope = scope->outer;
        return !scope && (!wanted || wanted == type);
    }
    if (type->kind == TYPE_WHERE)
        return has_free(type->variable->upper, wanted, scope) ||
               has_free(type->body, wanted, &(Scope){type->variable, scope});
    for (uint32_t i = 0; i < type->count; i++)
        if (has_free(type->parameters[i], wanted, scope))
            return true;
    return has_free(type->body, wanted, scope) || has_free(type->length, wanted, scope);
}

bool type_mentions(Value type, const Type *variable)
{
    return has_free(type, variable, NULL);
}

Type *type_where(Type *variable, Type *body)
{
    if (body == variable)
        return variable->upper;
    if (!type_mentions(body, variable))
        return body;
    Type *type = type_allocate(TYPE_WHERE);
    type->variable = variable;
    type->body = body;
    add_part(type, body);
    type->open = has_free(type, NULL, NULL);
    return type;
}

Type *type_vararg_of(Type *element, Value length)
{
    Type *type = type_allocate(TYPE_VARARG);
    type->body = element;
    type->length = length;
    add_part(type, element);
    if (length)
        add_part(type, length);
    return type;
}

/* A data type, or with no family a union. */
typedef struct {
    Family *family;
    const Value *parameters;
    size_t count;
} Pattern;

static bool has_pattern(const void *item, const void *key)
{
    const Type *type = item;
    const Pattern *pattern = key;
    if (type->family != pattern->family || type->count != pattern->count)
        return false;
    for (size_t i = 0; i < pattern->count; i++)
        if (type->parameters[i] != pattern->parameters[i] &&
            !values_identical(type->parameters[i], pattern->parameters[i]))
            return false;
    return true;
}

static bool pattern_is_concrete(const Pattern *pattern)
{
    if (!pattern->family || pattern->family->form == FORM_ABSTRACT)
        return false;
    for (size_t i = 0; pattern->family == family_tuple && i < pattern->count; i++)
        if (!is_type(pattern->parameters[i]) || !((Type *)pattern->parameters[i])->concrete)
            return false;
    return true;
}

static uint64_t first_hash(const Pattern *pattern)
{
    return hash_mix(TYPE_UNION, pattern->family ? 2 * pattern->family->serial + 2 : 0);
}

static Type *build(const Pattern *pattern)
{
    Type *type = type_allocate(pattern->family ? TYPE_DATA : TYPE_UNION);
    type->family = type->owner = pattern->family;
    type->hash = first_hash(pattern);
    type->count = (uint32_t)pattern->count;
    type->parameters = heap_copy(pattern->parameters, pattern->count * sizeof(Value));
    for (size_t i = 0; i < pattern->count; i++)
        add_part(type, pattern->parameters[i]);
    type->concrete = !type->open && pattern_is_concrete(pattern);
    return type;
}

static Type *intern(const Pattern *pattern)
{
    uint64_t hash = first_hash(pattern);
    Family *owner = pattern->family;
    for (size_t i = 0; i < pattern->count; i++) {
        Value part = pattern->parameters[i];
        if (is_type_object(part) && ((Type *)part)->open)
            return build(pattern);
        hash = hash_with(hash, part);
        owner = younger(owner, part);
    }
    if (!owner)
        return type_bottom;
    Type *type = table_find(&owner->types, hash, has_pattern, pattern);
    if (type)
        return type;
    runtime_lock();
    type = table_find(&owner->types, hash, has_pattern, pattern);
    if (!type) {
        type = build(pattern);
        table_add(&owner->types, hash, type);
    }
    runtime_unlock();
    return type;
}

/* Closed members come first, so that matching tries them before it binds a variable. */
static int by_rank(const void *left, const void *right)
{
    const Type *a = *(Type *const *)left, *b = *(Type *const *)right;
    return a->open != b->open ? a->open - b->open : (a->hash > b->hash) - (a->hash < b->hash);
}

static bool covers(Type *wide, Type *narrow)
{
    return wide == narrow || (!wide->open && !narrow->open && subtype(narrow, wide));
}

Type *type_union_of(Type *const *members, size_t count)
{
    LIST(Type *) kept = {0};
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < type_member_count(members[i]); j++) {
            Type *member = type_member(members[i], j);
            bool covered = false;
            for (uint32_t k = 0; k < kept.count && !covered; k++)
                covered = covers(kept.items[k], member);
            if (covered)
                continue;
            for (uint32_t k = kept.count; k--;)
                if (covers(member, kept.items[k]))
                    kept.items[k] = kept.items[--kept.count];
            LIST_PUSH(&kept, member);
        }
    }
    if (kept.count < 2)
        return kept.count ? kept.items[0] : type_bottom;
    qsort(kept.items, kept.count, sizeof(Type *), by_rank);
    return intern(&(Pattern){NULL, (const Value *)kept.items, kept.count});
}

Type *type_union_pair(Type *a, Type *b)
{
    if (a == b || b == type_bottom)
        return a;
    return a == type_bottom ? b : type_union_of((Type *[]){a, b}, 2);
}

/* Tuple{A, Vararg{B, 2}} is Tuple{A, B, B}. */
static Type *tuple_spelled_out(Type *const *elements, size_t fixed, const Type *rest)
{
    enum { LENGTH_LIMIT = 1 << 24 };
    if (type_of(rest->length) != type_int64 || bits_of(rest->length) > LENGTH_LIMIT)
        error_raise_message("ArgumentError", "the length of a tuple must be an Int from 0 to %d",
                            LENGTH_LIMIT);
    size_t count = fixed + bits_of(rest->length);
    Type **all = HEAP_ARRAY(Type *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = i < fixed ? elements[i] : rest->body;
    return type_tuple_of(all, count);
}

Type *type_tuple_of(Type *const *elements, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Type *element = elements[i];
        if (!is_type_object(element))
            error_raise_type("a parameter of Tuple", type_type, elements[i]);
        if (element == type_bottom)
            return type_bottom;
        if (element->kind != TYPE_VARARG)
            continue;
        if (i != count - 1)
            error_raise_message("ErrorException", "Vararg may only come last");
        if (element->length && !is_type_object(element->length))
            return tuple_spelled_out(elements, i, element);
    }
    return intern(&(Pattern){family_tuple, (const Value *)elements, count});
}

Type *type_instantiate(Family *family, const Value *parameters, size_t count)
{
    if (family == family_tuple)
        return type_tuple_of((Type *const *)parameters, count);
    return intern(&(Pattern){family, parameters, count});
}

Type *type_singleton(Type *type)
{
    if (!type->singleton)
        type->singleton = type_instantiate(family_type, (Value[]){type}, 1);
    return type->singleton;
}

Type *type_unwrap(Type *type)
{
    while (type->kind == TYPE_WHERE)
        type = type->body;
    return type;
}

static Type *in_terms_of(Type *declared, const Type *data_type)
{
    const Family *family = data_type->family;
    return type_substitute(declared, family->variables, data_type->parameters, family->variable_count);
}

Type *type_supertype(Type *data_type)
{
    if (!data_type->family->complete)
        return type_any;
    if (!data_type->super)
        data_type->super = in_terms_of(data_type->family->super, data_type);
    return data_type->super;
}

Type *type_singleton_value(const Type *type)
{
    return type->family == family_type && !type->open && is_type(type->parameters[0]) ? type->parameters[0]
                                                                                      : NULL;
}

bool type_is_leaf(const Type *type)
{
    if (!type->concrete)
        return type_singleton_value(type);
    return type != type_data_type && type != type_union && type != type_union_all;
}

bool type_is_fixed_tuple(const Type *type)
{
    return type->family == family_tuple &&
           (!type->count || ((Type *)type->parameters[type->count - 1])->kind != TYPE_VARARG);
}

uint32_t type_field_count(const Type *data_type)
{
    return data_type->family == family_tuple ? data_type->count : data_type->family->field_count;
}

Type *type_field(Type *data_type, size_t index)
{
    if (data_type->family == family_tuple)
        return data_type->parameters[index];
    const Layout *layout = data_type->layout;
    if (layout)
        return layout->fields[index].type;
    Type *type = in_terms_of(data_type->family->field_types[index], data_type);
    if (!is_type_object(type))
        error_raise_type("the type of a field", type_type, type);
    return type;
}

int32_t type_field_index(const Type *data_type, const Symbol *name)
{
    const Family *family = data_type->family;
    for (uint32_t i = 0; i < family->field_count; i++)
        if (family->field_names[i] == name)
            return (int32_t)i;
    return -1;
}

bool type_is_whole_named_tuple(const Type *type)
{
    return type->family == family_named_tuple && type_of(type->parameters[0])->family == family_tuple &&
           is_type(type->parameters[1]) && type_is_fixed_tuple(type->parameters[1]) &&
           ((Type *)type->parameters[1])->count == type_of(type->parameters[0])->count;
}

int32_t type_element_index(const Type *whole_named_tuple, const void *name)
{
    Value names = whole_named_tuple->parameters[0];
    for (uint32_t i = 0; i < field_count(names); i++)
        if (field_get(names, i) == name)
            return (int32_t)i;
    return -1;
}
