#include "runtime/vm/method.h"

#include "runtime/vm/dispatch.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"

Value value_keyword_call;

/* Which of a family's tables a call or a signature belongs to. */
typedef struct {
    Family *family;
    bool of_values, keywords;
} Place;

static Type *outermost_data_type(Type *type)
{
    while (type->kind != TYPE_DATA) {
        if (type->kind == TYPE_UNION) {
            Type *joined = type_bottom;
            for (uint32_t i = 0; i < type->count; i++)
                joined = type_join(joined, type->parameters[i]);
            return joined->kind == TYPE_UNION ? type_any : outermost_data_type(joined);
        }
        type = type->kind == TYPE_VARIABLE ? type->upper : type->body;
    }
    return type;
}

static Place place_of(Type *const *types, size_t count)
{
    bool keywords = types[0] == type_of(value_keyword_call) && count > 2;
    Type *callee = outermost_data_type(types[keywords ? 2 : 0]);
    if (callee->family == family_type && is_type_object(callee->parameters[0]))
        return (Place){outermost_data_type(callee->parameters[0])->family, false, keywords};
    return (Place){callee->family, true, keywords};
}

static MethodTable *table_at(Place place)
{
    MethodTable **table = &place.family->methods[place.of_values][place.keywords];
    if (!*table)
        *table = HEAP_NEW(MethodTable);
    return *table;
}

/* No method may be for every function, so calls need not look that far up. */
static bool is_too_general(Place place)
{
    return place.of_values && (place.family == type_any->family || place.family == type_function->family);
}

static bool next_place(Place *place)
{
    if (place->family == type_any->family || !place->family->complete)
        return false;
    place->family = place->family->super->family;
    return !is_too_general(*place);
}

static Type *positional_signature(const Method *keyword_method)
{
    const Type *all = keyword_method->parameters;
    return type_where_all(keyword_method->variables, keyword_method->variable_count,
                          type_tuple_of((Type *const *)all->parameters + 2, all->count - 2));
}

static bool same_signature(Type *a, Type *b)
{
    return a == b ||
           ((a->kind == TYPE_WHERE || b->kind == TYPE_WHERE) && a->hash == b->hash && types_equal(a, b));
}

static void retire_matching(const MethodTable *table, Type *parameters)
{
    Dependents *watchers = table->instances;
    if (!watchers)
        return;
    dependents_compact(watchers);
    for (uint32_t i = 0; i < watchers->instances.count; i++) {
        Instance *instance = weak_get(watchers->instances.items[i]);
        if (instance && types_may_match(instance->types, instance->count, parameters))
            world_retire(instance);
    }
}

/* Ends the method that `fresh` replaces, and drops those that no thread can see any more. */
static void replace_in(MethodTable *table, const Method *fresh, bool of_keyword_methods)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < table->methods.count; i++) {
        Method *old = table->methods.items[i];
        table->methods.items[i] = NULL;
        bool sibling = of_keyword_methods && old->definition->source == fresh->definition->source &&
                       old->definition->line == fresh->definition->line;
        if (old->last_world == WORLD_OPEN && !sibling &&
            same_signature(of_keyword_methods ? positional_signature(old) : old->signature,
                           fresh->signature)) {
            old->last_world = world_latest() - 1;
            retire_matching(table, old->parameters);
        }
        if (old->last_world == WORLD_OPEN ||
            (old->first_world && world_in_use(old->first_world, old->last_world)))
            table->methods.items[kept++] = old;
    }
    table->methods.count = kept;
}

void method_define(Definition *definition, Type **variables, uint32_t variable_count, Type *parameters)
{
    Place place = place_of((Type *const *)parameters->parameters, parameters->count);
    if (is_too_general(place))
        error_raise_message("ErrorException", "cannot add a method to every function");
    Method *method = HEAP_NEW(Method);
    *method = (Method){definition,
                       parameters,
                       variables,
                       variable_count,
                       type_where_all(variables, variable_count, parameters),
                       !type_is_fixed_tuple(parameters),
                       0,
                       WORLD_OPEN};
    if (!place.family->is_closure)
        method->first_world = world_advance();
    MethodTable *table = table_at(place), *keyword_table = place.family->methods[place.of_values][true];
    replace_in(table, method, false);
    if (!place.keywords && keyword_table)
        replace_in(keyword_table, method, true);
    LIST_PUSH(&table->methods, method);
    retire_matching(table, parameters);
}

typedef LIST(Method *) Methods;

/* Gathers the methods that take all values of the types, and those that may take some. */
static void gather(const MethodTable *table, Type *const *types, size_t count, Methods *sure,
                   Methods *possible)
{
    uint64_t world = current_thread->world;
    for (uint32_t i = 0; i < table->methods.count; i++) {
        Method *method = table->methods.items[i];
        if (world < method->first_world || world > method->last_world)
            continue;
        if (subtype_match(types, count, method->parameters, method->variables, method->variable_count, NULL))
            LIST_PUSH(sure, method);
        else if (possible && types_may_match(types, count, method->parameters))
            LIST_PUSH(possible, method);
    }
}

static bool beats_all(const Method *method, const Methods *others)
{
    for (uint32_t i = 0; i < others->count; i++)
        if (others->items[i] != method && !method_more_specific(method, others->items[i]))
            return false;
    return true;
}

static Type **narrow_to(const Method *method, Type *const *types, size_t count)
{
    if (method->variadic || method->variable_count)
        return NULL;
    Type **narrowed = HEAP_ARRAY(Type *, count);
    for (size_t i = 0; i < count; i++) {
        narrowed[i] = type_meet(types[i], method->parameters->parameters[i]);
        if (narrowed[i] == type_bottom)
            return NULL;
    }
    return narrowed;
}

static Choice choose_among(const Methods *sure, const Methods *possible, Type *const *types, size_t count)
{
    for (uint32_t i = sure->count; i--;) {
        Method *method = sure->items[i];
        if (!beats_all(method, sure))
            continue;
        if (!beats_all(method, possible))
            break;
        Value *statics = HEAP_ARRAY(Value, method->variable_count);
        subtype_match(types, count, method->parameters, method->variables, method->variable_count, statics);
        return (Choice){CHOICE_FOUND, method, statics, NULL};
    }
    return (Choice){possible->count ? CHOICE_UNDECIDED
                    : sure->count   ? CHOICE_AMBIGUOUS
                                    : CHOICE_NONE,
                    NULL, NULL,
                    possible->count == 1 && !sure->count ? narrow_to(possible->items[0], types, count)
                                                         : NULL};
}

Choice method_choose(Type *const *types, size_t count, Instance *watcher)
{
    bool leaves = true;
    for (size_t i = 0; i < count; i++)
        leaves &= type_is_leaf(types[i]);
    Place place = place_of(types, count);
    if (!type_is_leaf(types[place.keywords ? 2 : 0]))
        return (Choice){.kind = CHOICE_UNDECIDED};
    Methods sure = {0}, possible = {0};
    do {
        MethodTable *table = table_at(place);
        dependents_add(&table->instances, watcher);
        gather(table, types, count, &sure, leaves ? NULL : &possible);
    } while (next_place(&place));
    Choice choice = choose_among(&sure, &possible, types, count);
    for (uint32_t i = 0; !leaves && choice.method && i < choice.method->variable_count; i++)
        if (!choice.statics[i])
            return (Choice){.kind = CHOICE_UNDECIDED};
    return choice;
}
