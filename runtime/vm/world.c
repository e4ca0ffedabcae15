#include "runtime/vm/world.h"

#include "runtime/vm/dispatch.h"
#include "runtime/vm/thread.h"

static _Atomic uint64_t latest;

/* Instances made in a world that was no longer the latest. Nothing retires them, so they are dropped
 * when the last thread leaves it. */
static LIST(Instance *) latecomers;

uint64_t world_latest(void)
{
    return latest;
}

void world_enter_latest(void)
{
    if (current_thread->world == latest)
        return;
    runtime_lock();
    current_thread->world = latest;
    runtime_unlock();
}

void world_pin(void)
{
    WorldPin *pin = HEAP_NEW(WorldPin);
    *pin = (WorldPin){current_thread->world, current_thread->pins};
    runtime_lock();
    current_thread->pins = pin;
    runtime_unlock();
}

void world_unpin(void)
{
    runtime_lock();
    current_thread->world = current_thread->pins->world;
    current_thread->pins = current_thread->pins->outer;
    runtime_unlock();
}

typedef struct {
    uint64_t first, last;
    bool used;
} Span;

static void check_thread(Thread *thread, void *data)
{
    Span *span = data;
    for (const WorldPin *pin = &(WorldPin){thread->world, thread->pins}; pin; pin = pin->outer)
        span->used |= span->first <= pin->world && pin->world <= span->last;
}

bool world_in_use(uint64_t first, uint64_t last)
{
    Span span = {first, last, false};
    threads_visit(check_thread, &span);
    return span.used;
}

static void drop_latecomers(void)
{
    uint32_t kept = 0;
    uint64_t known_in_use = WORLD_OPEN;
    for (uint32_t i = 0; i < latecomers.count; i++) {
        Instance *instance = latecomers.items[i];
        latecomers.items[i] = NULL;
        uint64_t world = instance->last_world;
        if (world == known_in_use || world_in_use(world, world)) {
            known_in_use = world;
            latecomers.items[kept++] = instance;
        } else {
            instance_forget(instance);
        }
    }
    latecomers.count = kept;
}

uint64_t world_advance(void)
{
    drop_latecomers();
    return ++latest;
}

void world_confine(Instance *instance)
{
    instance->first_world = current_thread->world;
    if (instance->first_world != latest && instance->last_world != instance->first_world) {
        instance->last_world = instance->first_world;
        LIST_PUSH(&latecomers, instance);
    }
}

static Instance *current_instance(Weak *weak)
{
    Instance *instance = weak_get(weak);
    return instance && instance->last_world == WORLD_OPEN ? instance : NULL;
}

void world_retire(Instance *instance)
{
    LIST(Instance *) pending = {0};
    LIST_PUSH(&pending, instance);
    while (pending.count) {
        instance = pending.items[--pending.count];
        if (instance->last_world != WORLD_OPEN)
            continue;
        instance->last_world = latest - 1;
        instance_forget(instance);
        const Dependents *dependents = instance->dependents;
        instance->dependents = NULL;
        for (uint32_t i = 0; dependents && i < dependents->instances.count; i++) {
            Instance *dependent = current_instance(dependents->instances.items[i]);
            if (dependent)
                LIST_PUSH(&pending, dependent);
        }
    }
}

void world_changed(Dependents **dependents)
{
    const Dependents *changed = *dependents;
    if (!changed)
        return;
    *dependents = NULL;
    world_advance();
    for (uint32_t i = 0; i < changed->instances.count; i++) {
        Instance *instance = current_instance(changed->instances.items[i]);
        if (instance)
            world_retire(instance);
    }
}

void dependents_compact(Dependents *set)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->instances.count; i++) {
        Weak *weak = set->instances.items[i];
        set->instances.items[i] = NULL;
        if (current_instance(weak))
            set->instances.items[kept++] = weak;
    }
    set->instances.count = kept;
}

void dependents_add(Dependents **dependents, Instance *instance)
{
    if (!*dependents)
        *dependents = HEAP_NEW(Dependents);
    Dependents *set = *dependents;
    if (!instance->weak)
        instance->weak = weak_new(instance);
    if (set->instances.count && set->instances.items[set->instances.count - 1] == instance->weak)
        return;
    if (set->instances.count >= set->compact_at) {
        dependents_compact(set);
        set->compact_at = 2 * set->instances.count + 8;
    }
    LIST_PUSH(&set->instances, instance->weak);
}
