/* The order in which instances are analysed. A call that comes back to a running analysis takes its
 * result so far. Whatever used that is provisional, and the outermost instance of the cycle repeats
 * until no such result changes. */
#include "jit/infer.h"

enum { DEPTH_LIMIT = 150, GROWTH_LIMIT = 4, WIDENING_LIMIT = 12, INDEPENDENT = DEPTH_LIMIT + 1 };

static Instance *running[DEPTH_LIMIT];
static uint32_t depth;
static uint32_t lowest_consulted = INDEPENDENT; /* the outermost running analysis that has been used */
static uint64_t epoch;                          /* counts the changes to results that were used early */
static LIST(Compiled *) provisional;

static size_t size_of_type(Value value)
{
    const Type *type = value;
    if (!is_type_object(type))
        return 1;
    return 1 + type->depth + type->count;
}

static size_t size_of_call(const Instance *instance)
{
    size_t size = 0;
    for (uint32_t i = 0; i < instance->count; i++)
        size += size_of_type(instance->types[i]);
    return size;
}

/* Recursion that builds ever larger types would never come back to an instance. */
static bool keeps_growing(const Instance *callee)
{
    size_t size = size_of_call(callee), smaller = 0;
    for (uint32_t i = 0; i < depth; i++)
        smaller += running[i]->method == callee->method && size_of_call(running[i]) < size;
    return smaller >= GROWTH_LIMIT;
}

static Fact *facts_at_entry(const Instance *instance)
{
    const Code *code = instance->code;
    Fact *slots = HEAP_ARRAY(Fact, code->slot_count), *arguments = HEAP_ARRAY(Fact, instance->count);
    for (uint32_t i = 0; i < code->slot_count; i++)
        slots[i] = (Fact){type_bottom, NULL, true};
    for (uint32_t i = 0; i < instance->count; i++)
        arguments[i] = fact_of_type(instance->types[i]);
    uint32_t fixed = code->parameter_count - instance->method->variadic;
    for (uint32_t i = 0; i < fixed; i++)
        slots[i] = arguments[i];
    if (instance->method->variadic)
        slots[fixed] = fact_of_tuple(arguments + fixed, instance->count - fixed);
    for (uint32_t i = 0; i < code->static_count; i++)
        if (instance->statics[i])
            slots[code->parameter_count + i] = fact_of_value(instance->statics[i]);
    return slots;
}

static Compiled *compiled_new(const Code *code, uint32_t entry)
{
    Compiled *compiled = HEAP_NEW(Compiled);
    compiled->flow = flow_new(code, entry);
    compiled->result = fact_of_type(compiled->flow ? type_bottom : type_any);
    compiled->state = compiled->flow ? ANALYSIS_NONE : ANALYSIS_DONE;
    return compiled;
}

static void consult(uint32_t level)
{
    if (level < lowest_consulted)
        lowest_consulted = level;
}

static void run_once(Instance *instance)
{
    Compiled *compiled = instance->compiled;
    if (fact_widen(&compiled->result, infer_body(instance))) {
        if (++compiled->widenings > WIDENING_LIMIT)
            compiled->result = fact_of_type(type_any);
        epoch += compiled->recursive;
    }
    infer_measure(instance);
}

/* Those that the last round did not reach keep their result, which only makes a later one wider. */
static void settle(uint32_t first)
{
    while (provisional.count > first) {
        Compiled *compiled = provisional.items[--provisional.count];
        provisional.items[provisional.count] = NULL;
        if (compiled->state == ANALYSIS_PROVISIONAL)
            compiled->state = compiled->epoch == epoch ? ANALYSIS_DONE : ANALYSIS_NONE;
    }
}

static void analyse(Instance *instance)
{
    Compiled *compiled = instance->compiled;
    uint32_t outer_lowest = lowest_consulted, first = provisional.count;
    compiled->state = ANALYSIS_RUNNING;
    compiled->depth = depth;
    running[depth++] = instance;
    world_confine(instance);
    do {
        compiled->epoch = epoch;
        lowest_consulted = INDEPENDENT;
        run_once(instance);
    } while (lowest_consulted == compiled->depth && compiled->epoch != epoch);
    running[--depth] = NULL;

    if (lowest_consulted < compiled->depth) {
        compiled->state = ANALYSIS_PROVISIONAL;
        compiled->epoch = epoch;
        LIST_PUSH(&provisional, compiled);
        for (uint32_t i = first; i < provisional.count; i++)
            provisional.items[i]->lowest_consulted = lowest_consulted;
    } else {
        compiled->state = ANALYSIS_DONE;
        settle(first);
        lowest_consulted = INDEPENDENT;
    }
    consult(outer_lowest);
}

const Compiled *infer_callee(Instance *caller, Instance *callee)
{
    if (!callee->compiled) {
        Compiled *fresh = compiled_new(callee->code, 0);
        fresh->entry_slots = facts_at_entry(callee);
        callee->compiled = fresh;
    }
    Compiled *compiled = callee->compiled;
    if (compiled->state == ANALYSIS_RUNNING) {
        compiled->recursive = true;
        consult(compiled->depth);
    } else if (compiled->state == ANALYSIS_PROVISIONAL && compiled->epoch == epoch) {
        consult(compiled->lowest_consulted);
    } else if (compiled->state != ANALYSIS_DONE) {
        if (depth == DEPTH_LIMIT || keeps_growing(callee))
            return NULL;
        analyse(callee);
    }
    if (caller)
        dependents_add(&callee->dependents, caller);
    return compiled;
}

bool infer_is_unsettled(void (*query)(void *data), void *data)
{
    uint32_t outer_lowest = lowest_consulted;
    lowest_consulted = INDEPENDENT;
    query(data);
    bool unsettled = lowest_consulted != INDEPENDENT;
    consult(outer_lowest);
    return unsettled;
}

/* Inference is entered again when folding a constant runs hosted code, so this undoes only its own part. */
static bool protect(void (*body)(void *data), void *data)
{
    uint32_t outer_depth = depth, outer_lowest = lowest_consulted, first = provisional.count;
    if (!error_catch(body, data))
        return true;
    while (depth > outer_depth) {
        running[--depth]->compiled->state = ANALYSIS_NONE;
        running[depth] = NULL;
    }
    epoch++;
    settle(first);
    lowest_consulted = outer_lowest;
    return false;
}

static void analyse_root(void *instance)
{
    infer_callee(NULL, instance);
}

Compiled *infer_instance(Instance *instance)
{
    return protect(analyse_root, instance) && instance->compiled->state == ANALYSIS_DONE ? instance->compiled
                                                                                         : NULL;
}

Instance *infer_loop(const Instance *instance, uint32_t position, const Value *slots)
{
    Instance *loop = HEAP_NEW(Instance);
    Code *code = loop->code = instance->code;
    loop->last_world = WORLD_OPEN;
    Compiled *compiled = loop->compiled = compiled_new(code, position);
    if (!compiled->flow)
        return NULL;
    compiled->is_loop = true;
    compiled->entry_block = (uint32_t)compiled->flow->block_at[position];
    compiled->entry_slots = HEAP_ARRAY(Fact, code->slot_count);
    for (uint32_t i = 0; i < code->slot_count; i++) {
        bool is_static = i >= code->parameter_count && i < code->parameter_count + code->static_count;
        if (!slots[i] || !block_needs(&compiled->flow->blocks[compiled->entry_block], i))
            compiled->entry_slots[i] = (Fact){type_bottom, NULL, true};
        else
            compiled->entry_slots[i] =
                is_static ? fact_of_value(slots[i]) : fact_of_type(dispatch_type_of(slots[i]));
    }
    return infer_instance(loop) ? loop : NULL;
}

typedef struct {
    Type *const *types;
    size_t count;
    Type *result;
} Question;

static void answer(void *data)
{
    Question *question = data;
    Fact *arguments = HEAP_ARRAY(Fact, question->count);
    for (size_t i = 0; i < question->count; i++)
        arguments[i] = fact_of_type(question->types[i]);
    question->result = infer_result_type(NULL, arguments, question->count);
}

Type *infer_return_type(Type *const *types, size_t count)
{
    Question question = {types, count, type_any};
    runtime_lock();
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_COMPILING);
    protect(answer, &question);
    thread_set_activity(current_thread, activity);
    runtime_unlock();
    return question.result;
}
