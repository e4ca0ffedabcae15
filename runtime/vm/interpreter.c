#include "runtime/vm/interpreter.h"

#include "runtime/vm/compiler.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/measure.h"

#include <string.h>

/* Code is compiled once interpreting it has cost about as much as compiling it would. A loop gets there
 * sooner than the small functions that it calls, which are then inlined and never compiled alone. */
enum { HOT_CALLS = 60000, HOT_LOOP = 15000 };

typedef struct {
    lapse_frame frame;
    Instance *instance;
    Value *slots; /* followed by room for the operands of one instruction */
    uint32_t position;
    Instance *loop; /* compiled code that takes over from the interpreter */
} Activation;

static bool may_compile(void)
{
    const Compiler *compiler = vm_options.compiler;
    return vm_options.compile != COMPILE_NO && compiler && compiler->compile && !current_thread->lock_depth;
}

/* Threads may lose each other's counts, which only delays compilation. */
static uint32_t add_heat(Instance *instance, uint32_t heat)
{
    uint32_t total = atomic_load_explicit(&instance->heat, memory_order_relaxed);
    if (total < HOT_CALLS) {
        total += heat;
        atomic_store_explicit(&instance->heat, total, memory_order_relaxed);
    }
    return total;
}

static inline bool is_measured(const Code *code)
{
    return code->measures || measure_in_progress();
}

bool interpreter_warm(Instance *instance, uint32_t heat)
{
    const Code *code = instance->code;
    bool eager =
        vm_options.compile == COMPILE_ALL || (code->has_loop && !code->source->library) || is_measured(code);
    bool has_run = atomic_load_explicit(&instance->heat, memory_order_relaxed) != 0;
    if ((add_heat(instance, heat) < HOT_CALLS && !eager) || instance->refused || !may_compile())
        return false;
    CompileStart start = measure_compile_begin();
    bool compiled = vm_options.compiler->compile(instance);
    measure_compile_end(start, has_run);
    return compiled;
}

/* Compiles the rest of an activation. True if that code is to take over at the position. */
__attribute__((noinline)) static bool hand_over(Activation *activation, uint32_t position)
{
    Instance *instance = activation->instance;
    if (instance->loop_refused || !may_compile())
        return false;
    instance->heat = HOT_CALLS;
    CompileStart start = measure_compile_begin();
    activation->loop = vm_options.compiler->compile_loop(instance, position, activation->slots);
    measure_compile_end(start, instance->code->measures);
    return activation->loop != NULL;
}

static bool is_hot_loop(Instance *instance, uint32_t length)
{
    return add_heat(instance, length) >= HOT_LOOP || vm_options.compile == COMPILE_ALL;
}

/* Top-level code, and a function that was running when the measurement began, leave the interpreter before
 * their next instruction that can make a box. */
static inline bool hands_over_to_measure(Activation *activation, const Code *code, uint32_t position)
{
    return is_measured(code) && position >= code->settled_from && hand_over(activation, position);
}

/* A definition is made of tuples of names and types, which are not counted as the program's allocations. */
static Value run_intrinsic(const Code *code, uint32_t position, Value *operands)
{
    const Instruction *instruction = &code->instructions[position];
    const Intrinsic *intrinsic = &intrinsics[instruction->intrinsic];
    if (position >= code->settled_from ||
        (instruction->intrinsic != INTRINSIC_tuple && intrinsic->effect != EFFECT_WORLD))
        return intrinsic->run(operands, instruction->count);
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_COMPILING);
    Value result = intrinsic->run(operands, instruction->count);
    thread_set_activity(current_thread, activity);
    return result;
}

static inline Value read_operand(const Code *code, const Value *slots, Operand operand)
{
    if (operand < 0)
        return code_constant(code, operand);
    if (!slots[operand])
        error_raise_undefined(code->slot_names[operand]);
    return slots[operand];
}

static inline Value *read_operands(const Code *code, Value *slots, const Instruction *instruction)
{
    Value *operands = slots + code->slot_count;
    for (uint32_t i = 0; i < instruction->count; i++)
        operands[i] = read_operand(code, slots, instruction->operands[i]);
    return operands;
}

static inline CallSite *site_at(Instance *instance, size_t position)
{
    if (!instance->sites)
        instance->sites = heap_allocate(instance->code->instruction_count * sizeof *instance->sites);
    CallSite *_Atomic *sites = instance->sites;
    if (!sites[position])
        sites[position] = HEAP_NEW(CallSite);
    return sites[position];
}

static Value run(Activation *activation);

/* Runs up to the OP_LEAVE that matches an OP_ENTER, or to its handler. */
__attribute__((noinline)) static void run_protected(Activation *activation, uint32_t catch_position)
{
    Handler handler;
    handler_enter(&handler);
    if (_setjmp(handler.resume)) {
        activation->position = catch_position;
        return;
    }
    run(activation);
    handler_leave();
}

/* Gives the function's result; or null at an OP_LEAVE, and when compiled code is to take over. */
static Value run(Activation *activation)
{
    Instance *instance = activation->instance;
    const Code *code = instance->code;
    Value *slots = activation->slots;
    for (uint32_t next = activation->position;;) {
        const Instruction *instruction = &code->instructions[next++];
        const Operand *operands = instruction->operands;
        activation->frame.line = instruction->line;
        Value result = NULL;
        switch ((Opcode)instruction->opcode) {
        case OP_MOVE:
            result = read_operand(code, slots, operands[0]);
            break;
        case OP_UNDEFINE:
            break;
        case OP_GET_GLOBAL:
            result = binding_get(code_constant(code, operands[0]));
            break;
        case OP_SET_GLOBAL:
            binding_set(code_constant(code, operands[0]), read_operand(code, slots, operands[1]));
            continue;
        case OP_CALL: {
            if (hands_over_to_measure(activation, code, next - 1))
                return NULL;
            Value *arguments = read_operands(code, slots, instruction);
            Instance *callee = dispatch_look_up(site_at(instance, next - 1), arguments, instruction->count);
            result = INSTANCE_CALL(callee, arguments, instruction->count);
            break;
        }
        case OP_APPLY:
            if (hands_over_to_measure(activation, code, next - 1))
                return NULL;
            result = dispatch_apply(site_at(instance, next - 1), read_operands(code, slots, instruction),
                                    instruction->count);
            break;
        case OP_INTRINSIC:
            if (hands_over_to_measure(activation, code, next - 1))
                return NULL;
            result = run_intrinsic(code, next - 1, read_operands(code, slots, instruction));
            break;
        case OP_JUMP:
            if (instruction->target < next) {
                if (current_thread->interrupted)
                    thread_check_interrupt();
                if (is_hot_loop(instance, next - instruction->target) &&
                    hand_over(activation, instruction->target))
                    return NULL;
            }
            next = instruction->target;
            continue;
        case OP_BRANCH:
            result = read_operand(code, slots, operands[0]);
            if (type_of(result) != type_bool)
                error_raise_type("if", type_bool, result);
            if (!bits_of(result))
                next = instruction->target;
            continue;
        case OP_RETURN:
            return read_operand(code, slots, operands[0]);
        case OP_ENTER:
            activation->position = next;
            run_protected(activation, instruction->target);
            if (activation->loop)
                return NULL;
            next = activation->position;
            continue;
        case OP_LEAVE:
            activation->position = next;
            return NULL;
        }
        if (instruction->result != NO_SLOT)
            slots[instruction->result] = result;
    }
}

static void bind_parameters(const Instance *instance, Value *slots, const Value *arguments, size_t count)
{
    const Code *code = instance->code;
    size_t fixed = code->parameter_count;
    if (fixed && instance->method->variadic) {
        fixed--;
        slots[fixed] = tuple_new(arguments + fixed, count - fixed);
    }
    for (size_t i = 0; i < fixed; i++)
        slots[i] = arguments[i];
    for (size_t i = 0; i < code->static_count; i++)
        slots[code->parameter_count + i] = instance->statics[i];
}

static Value interpret(Instance *instance, Value *arguments, size_t count)
{
    const Code *code = instance->code;
    size_t slot_count = code->slot_count + code->most_operands + 1;
    if ((uintptr_t)__builtin_frame_address(0) < thread_stack_limit + slot_count * sizeof(Value))
        error_raise_stack_overflow();
    Value slots[slot_count];
    memset(slots, 0, sizeof slots);
    Activation activation = {.instance = instance, .slots = slots};
    lapse_thread *sampled = current_thread->sampled;
    lapse_frame_push(sampled, &activation.frame, code->profile_name, code->line);
    bind_parameters(instance, slots, arguments, count);
    Value result = run(&activation);
    lapse_frame_pop(sampled, &activation.frame);
    return result ? result : INSTANCE_CALL(activation.loop, slots, code->slot_count);
}

static Value interpret_or_compile(Instance *instance, Value *arguments, size_t count)
{
    if (current_thread->interrupted)
        thread_check_interrupt();
    if (interpreter_warm(instance, instance->code->instruction_count))
        return instance->entry(instance, arguments, count);
    return interpret(instance, arguments, count);
}

static Value apply_forwarded(Instance *instance, Value *arguments, size_t count)
{
    const Code *code = instance->code;
    const Instruction *instruction = code->forwarded;
    /* This is nearly as fast as compiled code, so only very many calls pay for compiling. */
    if (add_heat(instance, 1) >= HOT_CALLS && interpreter_warm(instance, 0))
        return instance->entry(instance, arguments, count);
    Value slots[code->slot_count + instruction->count];
    bind_parameters(instance, slots, arguments, count);
    lapse_thread *sampled = current_thread->sampled;
    lapse_frame frame = {.caller = sampled->frame};
    if (!code->frameless)
        lapse_frame_push(sampled, &frame, code->profile_name, instruction->line);
    Value result =
        intrinsics[instruction->intrinsic].run(read_operands(code, slots, instruction), instruction->count);
    lapse_frame_pop(sampled, &frame);
    return result;
}

Entry *interpreter_entry_for(const Code *code)
{
    return code->forwarded ? apply_forwarded : interpret_or_compile;
}

Value vm_run_code(Code *code)
{
    Instance *instance = HEAP_NEW(Instance);
    instance->code = code;
    instance->last_world = WORLD_OPEN;
    return interpret(instance, &value_nothing, 0);
}
