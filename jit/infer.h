/* Type inference: what each instruction of an instance gives, and which methods its calls reach.
 * The emitter decides nothing that could differ from this. Everything here needs the runtime lock, but
 * a finished analysis never changes and may be read without it. */
#ifndef LAPSE_JIT_INFER_H
#define LAPSE_JIT_INFER_H

#include "jit/fact.h"
#include "jit/flow.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/intrinsic.h"

typedef enum {
    ACTION_CONSTANT,  /* the result is known, and getting it has no effect */
    ACTION_INTRINSIC, /* the instruction's own, or the one that `callee` forwards to */
    ACTION_INVOKE,    /* `callee`, inlined or called directly */
    ACTION_DISPATCH,  /* found at run time */
} Action;

/* What an operation does for arguments of certain types. */
typedef struct {
    Type **types;
    Action action;
    Instance *callee;
    Fact result;
} Case;

typedef struct {
    Fact result;
    Case *cases; /* none for an OP_APPLY whose arguments cannot be counted */
    uint32_t case_count;
    bool open_ended; /* a type declared after the analysis may match no case */
} Step;

/* True for an instruction that always raises, and for one that is never reached. */
static inline bool step_ends_path(const Step *step)
{
    return !step->result.type || (step->result.type == type_bottom && !step->result.maybe_undefined);
}

typedef enum { ANALYSIS_NONE, ANALYSIS_RUNNING, ANALYSIS_PROVISIONAL, ANALYSIS_DONE } AnalysisState;

typedef struct Compiled {
    AnalysisState state;
    const Flow *flow; /* null if the code is too large, and then it is only interpreted */
    /* Compiled code starts at a block, with these facts about the slots. */
    uint32_t entry_block;
    Fact *entry_slots;
    bool is_loop; /* it takes over from the interpreter */

    Fact result;
    Fact **block_slots; /* on entry to each block; null for one that is never reached */
    bool *cold;         /* by block: it can only end in an exception */
    Step *steps;        /* by position */
    uint32_t cost, dispatch_count;
    bool has_loop, changes_world;
    bool recursive; /* each cycle of direct calls has one such instance */

    uint32_t depth, lowest_consulted, widenings;
    uint64_t epoch;

    struct MachineCode *machine; /* freed when this is collected */
    Value *roots;                /* what the machine code points to */
} Compiled;

/* These give null if inference itself raised. */
Compiled *infer_instance(Instance *instance);
/* A new instance for the rest of an activation. */
Instance *infer_loop(const Instance *instance, uint32_t position, const Value *slots);

Type *infer_return_type(Type *const *types, size_t count);

bool infer_should_inline(const Instance *callee);

/* The most arguments of a call that is resolved ahead of time. */
enum { ARGUMENT_LIMIT = 32 };

/* ---- Between the files of inference ---- */

/* What a Bool says about the type of one argument. */
typedef struct {
    int32_t subject; /* -1 if nothing */
    Type *if_true, *if_false;
} Implication;

/* Analyses the callee, if need be, on behalf of `caller`, which may be null. Null if it is too deep. */
const Compiled *infer_callee(Instance *caller, Instance *callee);
/* Whether anything consulted by `query(data)` is still provisional. */
bool infer_is_unsettled(void (*query)(void *data), void *data);

/* One pass over the code, to a fixed point for the callees' present results. Gives its result. */
Fact infer_body(Instance *instance);
void infer_measure(const Instance *instance);

Step infer_call(Instance *caller, const Fact *arguments, size_t count);
Step infer_intrinsic_call(Instance *caller, IntrinsicId id, const Fact *arguments, size_t count);
/* The type of a call's result, as Core.return_type gives it. */
Type *infer_result_type(Instance *caller, const Fact *arguments, size_t count);
/* Fills in the action and the result. */
void infer_intrinsic(Instance *caller, IntrinsicId id, const Fact *arguments, size_t count, Case *outcome);
Implication infer_implication(const Step *step, IntrinsicId id, const Fact *arguments, size_t count);

/* The value of a constant global, or null. */
Value infer_global(Instance *caller, Binding *binding);
/* The index of a constant field, or -1. */
int64_t infer_field_index(const Type *holder, Value field);

#endif
