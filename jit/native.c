#include "jit/native.h"

#include "runtime/vm/interpreter.h"

/* Crossing from compiled code costs about as much as interpreting this many instructions. */
enum { CROSSING_HEAT = 200 };

Convention native_convention(const Instance *instance)
{
    Fact result = instance->compiled->result;
    Convention convention = {.result = shape_of(result.constant ? type_nothing : result.type)};
    for (uint32_t i = 0; i < instance->count; i++)
        convention.leaf_count += shape_of(instance->types[i])->leaf_count;
    convention.result_by_address = convention.result->leaf_count > 1;
    convention.arguments_by_address = convention.leaf_count + convention.result_by_address > NATIVE_WORDS;
    return convention;
}

typedef uint64_t Native(Instance *instance, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                        uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

/* Words that the caller did not pass are junk from its frame, and are never used. */
static uint64_t enter_interpreter(Instance *instance, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                                  uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i, uint64_t j,
                                  uint64_t k, uint64_t l)
{
    thread_check_stack();
    /* The call that compiles its callee makes no boxes either, so it allocates what later calls do. */
    if (interpreter_warm(instance, CROSSING_HEAT))
        return ((Native *)instance->native)(instance, a, b, c, d, e, f, g, h, i, j, k, l);

    const uint64_t passed[NATIVE_WORDS] = {a, b, c, d, e, f, g, h, i, j, k, l};
    Convention convention = native_convention(instance);
    const uint64_t *words = passed + convention.result_by_address;
    if (convention.arguments_by_address)
        words = (const uint64_t *)(uintptr_t)words[0];

    Value arguments[ARGUMENT_LIMIT];
    for (uint32_t n = 0; n < instance->count; n++) {
        const Shape *shape = shape_of(instance->types[n]);
        arguments[n] = shape_box(shape, words);
        words += shape->leaf_count;
    }
    Value result = INSTANCE_CALL(instance, arguments, instance->count);
    /* A name of Base's that the program has since taken over is not what the caller knew. */
    if (!value_isa(result, instance->compiled->result.type))
        error_raise_type("a call whose globals were redefined while it ran", instance->compiled->result.type,
                         result);
    uint64_t word = 0;
    shape_unbox(convention.result, result, convention.result_by_address ? (uint64_t *)(uintptr_t)a : &word);
    return word;
}

void *native_prepare(Instance *instance)
{
    void *native = NULL;
    atomic_compare_exchange_strong(&instance->native, &native, (void *)enter_interpreter);
    return native == (void *)enter_interpreter ? NULL : native;
}
