/* Compiling an instance from end to end. One thread compiles at a time, and holds the runtime lock only
 * while it infers, so the others go on running. */
#include "jit/jit.h"

#include "jit/arena.h"
#include "jit/backend.h"
#include "jit/emit.h"
#include "jit/link.h"
#include "jit/roots.h"
#include "runtime/vm/ending.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

/* Inference raises where the stack is nearly full, which would say nothing about the code. */
enum { STACK_NEEDED = 1 << 20 };

/* Has no pointers to the heap, so that it can be finalized whatever refers to it. */
typedef struct MachineCode {
    Linked *linked;
    struct MachineCode *next_released;
} MachineCode;

static pthread_mutex_t jit_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t compiling_task;
static MachineCode *_Atomic released;

/* A finalizer may run on any thread, so it leaves the work to the holder of the lock. */
static void release(void *object)
{
    MachineCode *machine = object;
    machine->next_released = released;
    while (!atomic_compare_exchange_weak(&released, &machine->next_released, machine))
        continue;
}

static void free_released_code(void)
{
    heap_run_finalizers();
    for (MachineCode *machine = atomic_exchange(&released, NULL); machine; machine = machine->next_released)
        link_remove(machine->linked);
}

static void wait_for_lock(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&jit_lock);
}

static uint32_t begin_compiling(void)
{
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_COMPILING);
    if (pthread_mutex_trylock(&jit_lock))
        thread_wait(LAPSE_STATE_LOCK, compiling_task, wait_for_lock, NULL);
    compiling_task = current_thread->task_id;
    ending_enter(SECTION_LOADING);
    return activity;
}

static void end_compiling(uint32_t activity)
{
    ending_leave(SECTION_LOADING);
    pthread_mutex_unlock(&jit_lock);
    thread_set_activity(current_thread, activity);
}

typedef struct {
    Instance *instance;
    uint32_t position; /* these three are for a loop */
    const Value *slots;
    Instance *loop;
    Emitter emitter;
} Job;

static void generate(Emitter *emitter, Instance *instance)
{
    static uint64_t serial;
    char entry_name[48], body_name[48];
    snprintf(entry_name, sizeof entry_name, LAPSE_ADAPTER_PREFIX ".%" PRIu64, ++serial);
    snprintf(body_name, sizeof body_name, "lapse.code.%" PRIu64, serial);
    llvm_load();
    free_released_code();
    emitter->root = instance;
    emitter->context = llvm.ContextCreate();
    emitter->module = backend_new_module(emitter->context);
    emitter->builder = llvm.CreateBuilderInContext(emitter->context);
    emit_module(emitter, entry_name, body_name);
    backend_optimize(emitter->module, emitter->has_loop);
    emit_bind_stand_ins(emitter);
    roots_pin_indexed_pointers(emitter->module, emitter->builder);

    Compiled *compiled = instance->compiled;
    MachineCode *machine = HEAP_NEW(MachineCode);
    void *addresses[2];
    machine->linked = link_object(backend_compile(emitter->module), (const char *[]){body_name, entry_name},
                                  addresses, compiled->is_loop ? 1 : 2);
    heap_on_release(machine, release);
    compiled->roots = emitter->roots.items;
    compiled->machine = machine;
    instance->native = addresses[0];
    instance->entry = (Entry *)addresses[compiled->is_loop ? 0 : 1];
}

static void dispose(Emitter *emitter)
{
    if (emitter->debug)
        llvm.DisposeDIBuilder(emitter->debug);
    if (emitter->builder)
        llvm.DisposeBuilder(emitter->builder);
    if (emitter->context)
        llvm.ContextDispose(emitter->context);
}

static bool is_compiled(const Instance *instance)
{
    return instance->compiled && instance->compiled->machine;
}

static void compile_function(void *data)
{
    Job *job = data;
    Instance *instance = job->instance;
    runtime_lock();
    bool is_current = instance_in_world(instance, current_thread->world);
    const Compiled *compiled =
        is_current && instance->count <= ARGUMENT_LIMIT ? infer_instance(instance) : NULL;
    runtime_unlock();
    if (compiled && compiled->flow && !compiled->machine)
        generate(&job->emitter, instance);
    instance->refused = is_current && !is_compiled(instance);
}

static bool fits(const Instance *loop, uint32_t position, const Value *slots)
{
    const Compiled *compiled = loop->compiled;
    const Block *head = &compiled->flow->blocks[compiled->entry_block];
    if (head->first != position || !instance_in_world(loop, current_thread->world))
        return false;
    for (uint32_t i = 0; i < loop->code->slot_count; i++) {
        Type *type = slots[i] ? dispatch_type_of(slots[i]) : type_bottom;
        if (block_needs(head, i) && type != compiled->entry_slots[i].type)
            return false;
    }
    return true;
}

static void compile_rest(void *data)
{
    Job *job = data;
    Instance *instance = job->instance, *loop = instance->loop;
    if (!loop || !fits(loop, job->position, job->slots)) {
        runtime_lock();
        loop = infer_loop(instance, job->position, job->slots);
        runtime_unlock();
        /* What follows a definition could not have been foreseen. */
        if (!loop || loop->compiled->changes_world)
            return;
        generate(&job->emitter, loop);
    }
    job->loop = instance->loop = loop;
}

/* False if there was no room to try. Code that cannot be compiled is interpreted, and raises there. */
static bool run_job(void (*work)(void *job), Job *job)
{
    if ((uintptr_t)__builtin_frame_address(0) < thread_stack_limit + STACK_NEEDED)
        return false;
    uint32_t activity = begin_compiling();
    if (error_catch(work, job))
        job->instance->refused = true;
    dispose(&job->emitter);
    end_compiling(activity);
    return true;
}

static bool compile(Instance *instance)
{
    Job job = {.instance = instance};
    return run_job(compile_function, &job) && is_compiled(instance);
}

static Instance *compile_loop(Instance *instance, uint32_t position, const Value *slots)
{
    Job job = {.instance = instance, .position = position, .slots = slots};
    if (run_job(compile_rest, &job) && !job.loop)
        instance->loop_refused = true;
    return job.loop;
}

const Compiler jit_compiler = {infer_return_type, compile, compile_loop, arena_contains};
