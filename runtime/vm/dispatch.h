/* Calls. An instance is the method chosen for one list of argument types, with the means to run it. */
#ifndef LAPSE_VM_DISPATCH_H
#define LAPSE_VM_DISPATCH_H

#include "runtime/vm/method.h"
#include "runtime/vm/thread.h"

#include <stdatomic.h>

typedef Value Entry(Instance *instance, Value *arguments, size_t count);

enum { CALL_SITE_WAYS = 4 };

/* The instances last called from one place. Threads share it without a lock: any entry is checked. */
typedef struct {
    Instance *_Atomic ways[CALL_SITE_WAYS];
} CallSite;

struct Instance {
    Entry *_Atomic entry; /* interprets, or runs compiled code, or raises MethodError */
    void *_Atomic native; /* the JIT's entry for unboxed arguments */
    _Atomic uint64_t first_world, last_world;
    uint32_t count;
    Type **types; /* the function's comes first; abstract only where inference asked */
    ChoiceKind choice;
    Type **narrowed; /* as in a Choice */
    Method *method;  /* null unless one was found */
    Value *statics;
    Code *code;

    _Atomic uint32_t heat;            /* about how many instructions have been interpreted */
    bool refused, loop_refused;       /* by the compiler */
    CallSite *_Atomic *_Atomic sites; /* the interpreter's, by position */

    /* Under the runtime lock. */
    Family *owner; /* whose table holds it, if any does */
    uint64_t hash;
    Weak *weak;
    Dependents *dependents;
    struct Compiled *compiled; /* the JIT's own */
    Instance *loop;            /* likewise: the last one compiled to take over from this */
};

static inline bool instance_in_world(const Instance *instance, uint64_t world)
{
    return atomic_load_explicit(&instance->first_world, memory_order_relaxed) <= world &&
           world <= atomic_load_explicit(&instance->last_world, memory_order_relaxed);
}

/* The instance for the calling thread's world. */
Instance *instance_for_types(Type *const *types, size_t count);
Instance *instance_for_values(const Value *arguments, size_t count);
/* Takes it out of its table. */
void instance_forget(Instance *instance);

/* Compiled code is freed with its instance, so the stack must refer to that while the code runs. As a
 * function, even inlined, this would add a row to each call in a profile with C frames. */
#define INSTANCE_CALL(instance, arguments, count)                                                            \
    __extension__({                                                                                          \
        Instance *called = (instance);                                                                       \
        Value returned =                                                                                     \
            atomic_load_explicit(&called->entry, memory_order_acquire)(called, arguments, count);            \
        __asm__ volatile("" : : "r"(called));                                                                \
        returned;                                                                                            \
    })

/* Also checks the depth of the stack. */
Instance *dispatch_look_up(CallSite *site, Value *arguments, size_t count);
/* `arguments[0](arguments[1], ...)` */
Value dispatch_call(CallSite *site, Value *arguments, size_t count);
/* The same, where each argument after the first is a tuple to spread. */
Value dispatch_apply(CallSite *site, Value *tuples, size_t count);

#endif
