/* The functions of a module, and the conventions by which they are called. */
#include "jit/emit.h"
#include "jit/host.h"
#include "jit/native.h"

#include <string.h>

enum { UNWIND_AT_EVERY_INSTRUCTION = 2 }; /* UWTableKind::Async */

static void add_option(const Emitter *emitter, LLVMValueRef function, const char *name, const char *value)
{
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                             llvm.CreateStringAttribute(emitter->context, name, (unsigned)strlen(name), value,
                                                        (unsigned)strlen(value)));
}

static LLVMValueRef begin_function(Emitter *emitter, const char *name, LLVMTypeRef result,
                                   LLVMTypeRef *parameters, size_t count)
{
    LLVMValueRef function = llvm.AddFunction(emitter->module, name,
                                             llvm.FunctionType(result, parameters, (unsigned)count, false));
    /* Every caller stays on the stack, where a sample can find it. */
    add_option(emitter, function, "frame-pointer", "all");
    add_option(emitter, function, "disable-tail-calls", "true");
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                             emit_attribute(emitter, "uwtable", UNWIND_AT_EVERY_INSTRUCTION));
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex, emit_attribute(emitter, "nounwind", 0));
    emitter->function = function;
    emitter->scratch_words = 0;
    emit_move_to(emitter, emit_block(emitter));
    llvm.SetCurrentDebugLocation2(emitter->builder, NULL);
    emitter->scratch = llvm.BuildArrayAlloca(emitter->builder, emitter->word, emit_word(emitter, 1), "");
    return function;
}

static void finish_function(Emitter *emitter)
{
    llvm.SetOperand(emitter->scratch, 0,
                    emit_word(emitter, emitter->scratch_words + !emitter->scratch_words));
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(emitter->function); block;
         block = llvm.GetNextBasicBlock(block)) {
        if (!llvm.GetBasicBlockTerminator(block)) {
            emit_move_to(emitter, block);
            llvm.BuildUnreachable(emitter->builder);
        }
    }
}

static LLVMValueRef begin_boxed_function(Emitter *emitter, const char *name)
{
    return begin_function(emitter, name, emitter->pointer,
                          (LLVMTypeRef[]){emitter->pointer, emitter->pointer, emitter->word}, 3);
}

static LLVMValueRef word_at(Emitter *emitter, LLVMValueRef words, uint32_t index, LLVMTypeRef type)
{
    return emit_load(emitter, type, emit_offset(emitter, words, (int64_t)(index * sizeof(uint64_t))),
                     emit_region(emitter, REGION_SCRATCH));
}

static LLVMValueRef leaf_at(Emitter *emitter, LLVMValueRef words, uint32_t index, const Leaf *leaf)
{
    LLVMValueRef word = word_at(emitter, words, index, emit_word_type(emitter, leaf->kind));
    if (leaf->referent)
        emit_loaded_reference(emitter, word, leaf->referent, true);
    return emit_from_word(emitter, word, leaf->kind);
}

/* `add` puts an attribute on a function or on a call. */
static void mark_reference(const Emitter *emitter,
                           void (*add)(LLVMValueRef, LLVMAttributeIndex, LLVMAttributeRef),
                           LLVMValueRef owner, LLVMAttributeIndex index, const Leaf *leaf)
{
    if (leaf->referent) {
        add(owner, index, emit_attribute(emitter, "dereferenceable", readable_bytes(leaf->referent)));
        add(owner, index, emit_attribute(emitter, "align", sizeof(Object)));
    }
}

static LLVMTypeRef result_type(const Emitter *emitter, Convention convention)
{
    return convention.result->leaf_count == 1 ? emit_word_type(emitter, convention.result->leaves[0].kind)
                                              : emitter->none;
}

Held *emit_bind(Emitter *emitter, const Instance *instance, const Held *arguments)
{
    const Code *code = instance->code;
    Held *slots = HEAP_ARRAY(Held, code->slot_count);
    uint32_t fixed = code->parameter_count - instance->method->variadic;
    for (uint32_t i = 0; i < code->slot_count; i++)
        slots[i] =
            i < fixed ? arguments[i] : (Held){.type = type_bottom, .defined = emit_bit(emitter, false)};
    if (instance->method->variadic) {
        size_t count = instance->count - fixed;
        Fact *facts = HEAP_ARRAY(Fact, count);
        for (size_t i = 0; i < count; i++)
            facts[i] = (Fact){arguments[fixed + i].type, arguments[fixed + i].constant, false};
        Fact tuple = fact_of_tuple(facts, count);
        slots[fixed] = tuple.constant ? held_constant(tuple.constant)
                                      : emit_tuple(emitter, tuple.type, arguments + fixed, count);
    }
    for (uint32_t i = 0; i < code->static_count; i++)
        if (instance->statics[i])
            slots[code->parameter_count + i] = held_constant(instance->statics[i]);
    return slots;
}

static LLVMValueRef native_target(Emitter *emitter, Instance *callee)
{
    if (callee == emitter->root)
        return emitter->body;
    void *compiled = native_prepare(callee);
    /* The callee is rooted by the address of this field, and its code lives as long as it does. */
    LLVMValueRef field = emit_address(emitter, (void *)&callee->native);
    if (compiled)
        return emit_address(emitter, compiled);
    LLVMValueRef target = emit_load(emitter, emitter->pointer, field, emit_region(emitter, REGION_GLOBALS));
    llvm.SetOrdering(target, LLVMAtomicOrderingAcquire);
    return target;
}

static Held native_result(Emitter *emitter, Fact fact, const Shape *shape, LLVMValueRef returned)
{
    if (fact.constant)
        return held_constant(fact.constant);
    if (shape->leaf_count == 1)
        mark_reference(emitter, llvm.AddCallSiteAttribute, returned, LLVMAttributeReturnIndex, shape->leaves);
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        leaves[i] = shape->leaf_count == 1 ? emit_from_word(emitter, returned, shape->leaves[0].kind)
                                           : leaf_at(emitter, emitter->scratch, i, &shape->leaves[i]);
    return held_leaves(fact.type, leaves);
}

Held emit_native_call(Emitter *emitter, Instance *callee, const Held *arguments)
{
    Convention convention = native_convention(callee);
    LIST(LLVMValueRef) words = {0}, passed = {0};
    for (uint32_t i = 0; i < callee->count; i++) {
        const LLVMValueRef *leaves = emit_leaves(emitter, arguments[i], callee->types[i]);
        for (uint32_t j = 0; j < shape_of(callee->types[i])->leaf_count; j++)
            LIST_PUSH(&words, emit_to_word(emitter, leaves[j]));
    }
    LLVMValueRef target = native_target(emitter, callee);
    /* Only the stand-in for code that is not compiled needs to be told the instance. */
    LIST_PUSH(&passed,
              llvm.IsConstant(target) ? llvm.GetUndef(emitter->pointer) : emit_address(emitter, callee));
    if (convention.result_by_address) {
        emit_scratch(emitter, convention.result->leaf_count - 1);
        LIST_PUSH(&passed, emitter->scratch);
    }
    if (convention.arguments_by_address)
        LIST_PUSH(&passed, emitter->scratch);
    for (uint32_t i = 0; i < words.count; i++) {
        if (convention.arguments_by_address)
            emit_store(emitter, words.items[i], emit_scratch(emitter, i),
                       emit_region(emitter, REGION_SCRATCH));
        else
            LIST_PUSH(&passed, words.items[i]);
    }
    Fact result = callee->compiled->result;
    LLVMValueRef returned = emit_call(emitter, target, result_type(emitter, convention), passed.items,
                                      passed.count, result.type == type_bottom ? CALL_RAISES : CALL_ANY);
    return native_result(emitter, result, convention.result, returned);
}

static LLVMValueRef begin_native_function(Emitter *emitter, const char *name, Convention convention)
{
    const Instance *instance = emitter->root;
    LIST(LLVMTypeRef) types = {0};
    for (int i = 0; i < 1 + convention.result_by_address + convention.arguments_by_address; i++)
        LIST_PUSH(&types, emitter->pointer);
    for (uint32_t i = 0; i < instance->count && !convention.arguments_by_address; i++) {
        const Shape *shape = shape_of(instance->types[i]);
        for (uint32_t j = 0; j < shape->leaf_count; j++)
            LIST_PUSH(&types, emit_word_type(emitter, shape->leaves[j].kind));
    }
    return begin_function(emitter, name, result_type(emitter, convention), types.items, types.count);
}

static LLVMValueRef receive_leaf(Emitter *emitter, Convention convention, uint32_t index, const Leaf *leaf)
{
    unsigned first = 1 + convention.result_by_address;
    if (convention.arguments_by_address)
        return leaf_at(emitter, llvm.GetParam(emitter->function, first), index, leaf);
    mark_reference(emitter, llvm.AddAttributeAtIndex, emitter->function, first + index + 1, leaf);
    return emit_from_word(emitter, llvm.GetParam(emitter->function, first + index), leaf->kind);
}

static Held *receive_arguments(Emitter *emitter, Convention convention)
{
    const Instance *instance = emitter->root;
    Held *arguments = HEAP_ARRAY(Held, instance->count);
    for (uint32_t i = 0, next = 0; i < instance->count; i++) {
        const Shape *shape = shape_of(instance->types[i]);
        LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
        for (uint32_t j = 0; j < shape->leaf_count; j++)
            leaves[j] = receive_leaf(emitter, convention, next++, &shape->leaves[j]);
        arguments[i] = held_leaves(instance->types[i], leaves);
    }
    return arguments;
}

/* CALL_C needs an argument. */
static uintptr_t own_stack_limit(const uintptr_t *unused)
{
    (void)unused;
    return thread_stack_limit;
}

static LLVMValueRef load_stack_limit(Emitter *emitter)
{
    uintptr_t bytes;
    if (!host_stack_limit_distance(&bytes))
        return CALL_C(emitter, own_stack_limit, emitter->pointer, CALL_ANY, emit_word(emitter, 0));
    LLVMValueRef distance = emit_word(emitter, bytes);
    LLVMValueRef thread = emit_llvm_intrinsic(emitter, "llvm.thread.pointer", emitter->pointer, NULL, 0);
    return emit_load(emitter, emitter->pointer,
                     llvm.BuildGEP2(emitter->builder, emitter->byte, thread, &distance, 1, ""),
                     emit_region(emitter, REGION_GLOBALS));
}

static void check_stack(Emitter *emitter)
{
    LLVMValueRef limit = load_stack_limit(emitter);
    LLVMValueRef level = llvm.ConstInt(emit_leaf_type(emitter, LEAF_32), 0, false);
    LLVMValueRef frame = emit_llvm_intrinsic(emitter, "llvm.frameaddress", emitter->pointer, &level, 1);
    emit_require(emitter, llvm.BuildICmp(emitter->builder, LLVMIntUGT, frame, limit, ""),
                 error_raise_stack_overflow, NULL);
}

static void return_natively(Emitter *emitter, Convention convention, Held result)
{
    const Shape *shape = convention.result;
    const LLVMValueRef *leaves = emit_leaves(emitter, result, shape->type);
    if (shape->leaf_count == 1) {
        llvm.BuildRet(emitter->builder, emit_to_word(emitter, leaves[0]));
        return;
    }
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        emit_store(emitter, emit_to_word(emitter, leaves[i]),
                   emit_offset(emitter, llvm.GetParam(emitter->function, 1), (int64_t)(i * sizeof(uint64_t))),
                   emit_region(emitter, REGION_SCRATCH));
    llvm.BuildRetVoid(emitter->builder);
}

static LLVMMetadataRef begin_root_code(Emitter *emitter)
{
    const Code *code = emitter->root->code;
    LLVMMetadataRef scope = debug_function_scope(emitter, code, emitter->function);
    debug_locate(emitter, code->line, scope, NULL);
    return scope;
}

static void emit_native_function(Emitter *emitter, const char *name)
{
    const Instance *instance = emitter->root;
    Convention convention = native_convention(instance);
    emitter->body = begin_native_function(emitter, name, convention);
    LLVMMetadataRef scope = begin_root_code(emitter);
    const Held *arguments = receive_arguments(emitter, convention);
    if (instance->compiled->recursive)
        check_stack(emitter);
    Held result = emit_body(emitter, instance, emit_bind(emitter, instance, arguments), scope, (Site){0});
    if (result.type != type_bottom)
        return_natively(emitter, convention, result);
    finish_function(emitter);
}

static Held boxed_argument(Emitter *emitter, uint32_t index, Type *type)
{
    return held_box(
        type, leaf_at(emitter, llvm.GetParam(emitter->function, 1), index, &(Leaf){LEAF_REFERENCE, 0, type}));
}

static void return_boxed(Emitter *emitter, Held result)
{
    if (result.type != type_bottom)
        llvm.BuildRet(emitter->builder, emit_box(emitter, result));
    finish_function(emitter);
}

static void emit_adapter(Emitter *emitter, const char *name)
{
    Instance *instance = emitter->root;
    begin_boxed_function(emitter, name);
    Held *arguments = HEAP_ARRAY(Held, instance->count);
    for (uint32_t i = 0; i < instance->count; i++)
        arguments[i] = boxed_argument(emitter, i, instance->types[i]);
    return_boxed(emitter, emit_native_call(emitter, instance, arguments));
}

static uint64_t swap_activity(uint64_t activity)
{
    return thread_set_activity(current_thread, (uint32_t)activity);
}

/* Only the interpreter needs the result in a box, so that is not counted as the program's allocation. */
static Held boxed_for_interpreter(Emitter *emitter, Held result)
{
    if (!result.leaves)
        return result;
    LLVMValueRef activity = CALL_C(emitter, swap_activity, emitter->word, CALL_ANY,
                                   emit_word(emitter, LAPSE_ACTIVITY_ALLOCATING));
    LLVMValueRef box = emit_box(emitter, result);
    CALL_C(emitter, swap_activity, emitter->word, CALL_ANY, activity);
    return held_box(result.type, box);
}

static void emit_loop_function(Emitter *emitter, const char *name)
{
    const Instance *loop = emitter->root;
    begin_boxed_function(emitter, name);
    LLVMMetadataRef scope = begin_root_code(emitter);
    Held *slots = HEAP_ARRAY(Held, loop->code->slot_count);
    for (uint32_t i = 0; i < loop->code->slot_count; i++) {
        Fact fact = loop->compiled->entry_slots[i];
        slots[i] = fact.maybe_undefined ? (Held){.type = type_bottom, .defined = emit_bit(emitter, false)}
                   : fact.constant      ? held_constant(fact.constant)
                                        : boxed_argument(emitter, i, fact.type);
    }
    return_boxed(emitter, boxed_for_interpreter(emitter, emit_body(emitter, loop, slots, scope, (Site){0})));
}

void emit_module(Emitter *emitter, const char *entry_name, const char *body_name)
{
    LLVMContextRef context = emitter->context;
    emitter->bit = llvm.IntTypeInContext(context, 1);
    emitter->byte = llvm.IntTypeInContext(context, 8);
    emitter->word = llvm.IntTypeInContext(context, 64);
    emitter->single = llvm.FloatTypeInContext(context);
    emitter->real = llvm.DoubleTypeInContext(context);
    emitter->pointer = llvm.PointerTypeInContext(context, 0);
    emitter->none = llvm.VoidTypeInContext(context);
    debug_begin(emitter);
    if (emitter->root->compiled->is_loop) {
        emit_loop_function(emitter, body_name);
    } else {
        emit_native_function(emitter, body_name);
        emit_adapter(emitter, entry_name);
    }
    debug_finish(emitter);
}
