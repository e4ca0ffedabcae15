#include "runtime/vm/dispatch.h"

#include "runtime/vm/interpreter.h"
#include "runtime/vm/vm.h"

#include <string.h>

enum { FEW_ARGUMENTS = 32 };

typedef struct {
    Type *const *types;
    size_t count;
    uint64_t world;
} Key;

static bool has_key(const void *item, const void *data)
{
    const Instance *instance = item;
    const Key *key = data;
    if (instance->count != key->count || !instance_in_world(instance, key->world))
        return false;
    for (size_t i = 0; i < key->count; i++)
        if (instance->types[i] != key->types[i] && !values_identical(instance->types[i], key->types[i]))
            return false;
    return true;
}

static Value raise_method_error(Instance *instance, Value *arguments, size_t count)
{
    Value fields[] = {arguments[0], tuple_new(arguments + 1, count - 1), value_true};
    error_raise_new("MethodError", fields, instance->choice == CHOICE_AMBIGUOUS ? 3 : 2);
}

static Instance *instance_new(const Key *key)
{
    Instance *instance = HEAP_NEW(Instance);
    instance->count = (uint32_t)key->count;
    instance->types = heap_copy(key->types, key->count * sizeof(Type *));
    instance->last_world = WORLD_OPEN;
    Choice choice = method_choose(key->types, key->count, instance);
    instance->choice = choice.kind;
    instance->method = choice.method;
    instance->statics = choice.statics;
    instance->narrowed = choice.narrowed;
    instance->entry = raise_method_error;
    if (choice.method) {
        Definition *definition = choice.method->definition;
        instance->code = definition->code ? definition->code : definition->lower(definition);
        instance->entry = interpreter_entry_for(instance->code);
    }
    world_confine(instance);
    return instance;
}

Instance *instance_for_types(Type *const *types, size_t count)
{
    const Key key = {types, count, current_thread->world};
    Family *owner = family_type;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = hash_mix(hash, types[i]->hash);
        if (types[i]->owner && types[i]->owner->serial > owner->serial)
            owner = types[i]->owner;
    }
    Instance *instance = table_find(&owner->instances, hash, has_key, &key);
    if (instance)
        return instance;
    runtime_lock();
    instance = table_find(&owner->instances, hash, has_key, &key);
    if (!instance) {
        instance = instance_new(&key);
        instance->owner = owner;
        instance->hash = hash;
        table_add(&owner->instances, hash, instance);
    }
    runtime_unlock();
    return instance;
}

Instance *instance_for_values(const Value *arguments, size_t count)
{
    Type *few[FEW_ARGUMENTS];
    Type **types = count <= FEW_ARGUMENTS ? few : HEAP_ARRAY(Type *, count);
    size_t known = 0;
    do
        types[known] = dispatch_type_of(arguments[known]);
    while (++known < count);
    return instance_for_types(types, count);
}

void instance_forget(Instance *instance)
{
    if (instance->owner)
        table_remove(&instance->owner->instances, instance->hash, instance);
}

static inline bool accepts(const Instance *instance, const Value *arguments, size_t count, uint64_t world)
{
    if (instance->count != count)
        return false;
    for (size_t i = count; i--;) {
        const Type *type = instance->types[i];
        if (type != type_of(arguments[i]) &&
            (type->family != family_type || type->parameters[0] != arguments[i]))
            return false;
    }
    return instance_in_world(instance, world);
}

/* A site that is full keeps its first ways, so that one with many types does not churn them all. */
__attribute__((noinline)) static Instance *miss(CallSite *site, const Value *arguments, size_t count)
{
    Instance *instance = instance_for_values(arguments, count);
    size_t way = 0;
    for (; way < CALL_SITE_WAYS - 1; way++) {
        const Instance *held = site->ways[way];
        if (!held || !instance_in_world(held, current_thread->world))
            break;
    }
    atomic_store_explicit(&site->ways[way], instance, memory_order_release);
    return instance;
}

__attribute__((always_inline)) static inline Instance *look_up(CallSite *site, const Value *arguments,
                                                               size_t count)
{
    Thread *thread = current_thread;
    uint32_t activity = thread_set_activity(thread, LAPSE_ACTIVITY_DISPATCH);
    thread_check_stack();
    Instance *instance;
    size_t way = 0;
    do
        instance =
            way < CALL_SITE_WAYS ? atomic_load_explicit(&site->ways[way++], memory_order_acquire) : NULL;
    while (instance && !accepts(instance, arguments, count, thread->world));
    if (!instance)
        instance = miss(site, arguments, count);
    thread_set_activity(thread, activity);
    return instance;
}

Instance *dispatch_look_up(CallSite *site, Value *arguments, size_t count)
{
    return look_up(site, arguments, count);
}

Value dispatch_call(CallSite *site, Value *arguments, size_t count)
{
    return INSTANCE_CALL(look_up(site, arguments, count), arguments, count);
}

Value dispatch_apply(CallSite *site, Value *tuples, size_t count)
{
    size_t total = 1;
    for (size_t i = 1; i < count; i++)
        total += field_count(tuples[i]);
    Value few[FEW_ARGUMENTS];
    Value *arguments = total <= FEW_ARGUMENTS ? few : HEAP_ARRAY(Value, total);
    arguments[0] = tuples[0];
    size_t next = 1;
    for (size_t i = 1; i < count; i++)
        for (size_t j = 0; j < field_count(tuples[i]); j++)
            arguments[next++] = field_get(tuples[i], j);
    return dispatch_call(site, arguments, next);
}

Value vm_call(Value *arguments, size_t count)
{
    thread_check_stack();
    return INSTANCE_CALL(instance_for_values(arguments, count), arguments, count);
}

Value vm_call_base(const char *name, const Value *arguments, size_t count)
{
    Value all[count + 1];
    all[0] = binding_get(module_binding(module_base, symbol_from(name)));
    for (size_t i = 0; i < count; i++)
        all[i + 1] = arguments[i];
    return vm_call(all, count + 1);
}
