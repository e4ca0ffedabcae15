/* Calls and intrinsics: choosing among the cases that inference found, and making each. */
#include "jit/emit.h"

/* Nothing more is inlined past this many instructions in one function, or this many levels. */
enum { INLINING_BUDGET = 20000, INLINING_DEPTH = 48 };

typedef struct {
    const Instruction *instruction;
    const Held *arguments;
    size_t count;
    Site site;
} Call;

static Held dispatch(Emitter *emitter, Value (*function)(CallSite *, Value *, size_t), const Held *arguments,
                     size_t count, Type *result)
{
    LLVMValueRef boxes = emit_boxes(emitter, arguments, count);
    return held_box(result,
                    CALL_C(emitter, function, emitter->pointer, CALL_ANY,
                           emit_address(emitter, HEAP_NEW(CallSite)), boxes, emit_word(emitter, count)));
}

static Held forwarded(Emitter *emitter, const Case *chosen, const Held *arguments, Site site)
{
    const Code *code = chosen->callee->code;
    const Instruction *instruction = code->forwarded;
    const Held *slots = emit_bind(emitter, chosen->callee, arguments);
    Held *operands = HEAP_ARRAY(Held, instruction->count);
    for (uint32_t i = 0; i < instruction->count; i++) {
        Operand operand = instruction->operands[i];
        operands[i] = operand < 0 ? held_constant(code_constant(code, operand)) : slots[operand];
    }
    if (!code->frameless)
        debug_locate(emitter, instruction->line, debug_inlined_scope(emitter, code), site.location);
    return emit_intrinsic(emitter, &(Operation){instruction->intrinsic, operands, instruction->count,
                                                chosen->result, site.inbounds});
}

static Held invoke(Emitter *emitter, Instance *callee, const Held *arguments, Site site)
{
    /* Cold code is kept small, but what costs nothing is smaller inlined. */
    bool worth_it = !site.cold || callee->compiled->cost <= 1;
    bool has_room = emitter->instruction_count <= INLINING_BUDGET && site.depth <= INLINING_DEPTH;
    if (!worth_it || !has_room || !infer_should_inline(callee))
        return emit_native_call(emitter, callee, arguments);
    return emit_body(emitter, callee, emit_bind(emitter, callee, arguments),
                     debug_inlined_scope(emitter, callee->code), site);
}

static Held perform(Emitter *emitter, const Call *call, const Case *chosen, const Held *arguments)
{
    switch (chosen->action) {
    case ACTION_CONSTANT:
        return held_constant(chosen->result.constant);
    case ACTION_INTRINSIC:
        if (chosen->callee)
            return forwarded(emitter, chosen, arguments, call->site);
        return emit_intrinsic(emitter, &(Operation){call->instruction->intrinsic, arguments, call->count,
                                                    chosen->result, call->site.inbounds});
    case ACTION_INVOKE:
        return invoke(emitter, chosen->callee, arguments, call->site);
    default:
        return dispatch(emitter, dispatch_call, arguments, call->count, chosen->result.type);
    }
}

static Held emit_case(Emitter *emitter, const Call *call, const Case *chosen)
{
    Held *arguments = HEAP_ARRAY(Held, call->count);
    for (size_t i = 0; i < call->count; i++) {
        arguments[i] = emit_narrow(emitter, call->arguments[i], chosen->types[i]);
        if (arguments[i].type == type_bottom)
            return held_nowhere();
    }
    Held result = perform(emitter, call, chosen, arguments);
    llvm.SetCurrentDebugLocation2(emitter->builder, call->site.location);
    return emit_as_known(emitter, result, chosen->result);
}

static LLVMValueRef matches(Emitter *emitter, const Call *call, const Case *candidate)
{
    LLVMValueRef all = emit_bit(emitter, true);
    for (size_t i = 0; i < call->count; i++) {
        LLVMValueRef test = emit_isa(emitter, call->arguments[i], candidate->types[i]);
        if (known_bit(test) == 0)
            return test;
        all = known_bit(all) == 1 ? test : llvm.BuildAnd(emitter->builder, all, test, "");
    }
    return all;
}

/* Only code that was running when a new subtype was declared gets here. */
static Held unforeseen_case(Emitter *emitter, const Call *call, Fact expected)
{
    Operation operation = {call->instruction->intrinsic, call->arguments, call->count, fact_of_type(type_any),
                           false};
    Held result = call->instruction->opcode == OP_INTRINSIC
                      ? emit_boxed_intrinsic(emitter, &operation)
                      : dispatch(emitter, dispatch_call, call->arguments, call->count, type_any);
    const Held asserted[] = {result, held_constant(expected.type)};
    return emit_boxed_intrinsic(emitter, &(Operation){INTRINSIC_typeassert, asserted, 2, expected, false});
}

static Held emit_cases(Emitter *emitter, const Call *call, const Step *step)
{
    if (step->case_count == 1 && !step->open_ended)
        return emit_case(emitter, call, step->cases);
    Junction junction = {0};
    bool exhausted = false;
    for (uint32_t i = 0; i < step->case_count && !exhausted; i++) {
        bool is_last = i + 1 == step->case_count && !step->open_ended;
        LLVMValueRef test = is_last ? emit_bit(emitter, true) : matches(emitter, call, &step->cases[i]);
        if (known_bit(test) == 0)
            continue;
        exhausted = known_bit(test) == 1;
        LLVMBasicBlockRef rest = exhausted ? NULL : emit_if(emitter, test);
        junction_add(emitter, &junction, emit_case(emitter, call, &step->cases[i]));
        if (rest)
            emit_move_to(emitter, rest);
    }
    if (!exhausted)
        junction_add(emitter, &junction, unforeseen_case(emitter, call, step->result));
    return junction_result(emitter, &junction, step->result);
}

Held emit_step(Emitter *emitter, const Instruction *instruction, const Step *step, const Held *operands,
               Site site)
{
    Call call = {instruction, operands, instruction->count, site};
    if (instruction->opcode != OP_APPLY)
        return step->case_count ? emit_cases(emitter, &call, step) : held_nowhere();
    if (!step->case_count)
        return dispatch(emitter, dispatch_apply, operands, instruction->count, type_any);
    LIST(Held) spread = {0};
    LIST_PUSH(&spread, operands[0]);
    for (uint32_t i = 1; i < instruction->count; i++)
        for (uint32_t j = 0; j < operands[i].type->count; j++)
            LIST_PUSH(&spread, emit_field(emitter, operands[i], j));
    call.arguments = spread.items;
    call.count = spread.count;
    return emit_cases(emitter, &call, step);
}
