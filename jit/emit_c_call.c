/* `ccall`: straight to a service, and through the runtime to foreign code, which may block. */
#include "jit/emit.h"

#include "runtime/vm/intrinsics/foreign.h"

enum { FIRST_ARGUMENT = 3 };

/* The argument as C takes it, or null if its type is not known well enough. */
static LLVMValueRef c_argument(Emitter *emitter, const Type *declared, size_t index, Held value)
{
    if (index < declared->count && declared->parameters[index] == type_any)
        return emit_box(emitter, value);
    if (!type_is_primitive(value.type))
        return NULL;
    Form form = value.type->family->form;
    LLVMValueRef leaf = emit_primitive(emitter, value);
    if (form == FORM_FLOAT || form == FORM_POINTER)
        return leaf;
    return llvm.BuildIntCast2(emitter->builder, leaf, emitter->word, form == FORM_SIGNED, "");
}

static Held call_service(Emitter *emitter, const Symbol *name, Type *type, LLVMValueRef *arguments,
                         size_t count)
{
    const Service *service = service_find(name->name);
    bool is_primitive = type_is_primitive(type);
    LeafKind kind = is_primitive ? shape_of(type)->leaves[0].kind : LEAF_REFERENCE;
    LLVMValueRef result =
        emit_call(emitter, emit_address(emitter, (const void *)service->function),
                  type_is_float(type) ? emit_leaf_type(emitter, kind) : emit_word_type(emitter, kind),
                  arguments, count, service->pure ? CALL_PURE : CALL_ANY);
    if (type_is_float(type))
        return held_primitive(type, result);
    return is_primitive ? held_primitive(type, emit_from_word(emitter, result, kind))
                        : held_box(type, result);
}

static void fill(Emitter *emitter, size_t offset, LLVMValueRef value)
{
    emit_store(emitter, value, emit_scratch(emitter, (uint32_t)(offset / sizeof(uint64_t))),
               emit_region(emitter, REGION_SCRATCH));
}

static Held call_foreign(Emitter *emitter, Held function, Type *type, const LLVMValueRef *arguments,
                         size_t count)
{
    if (!type_is_primitive(function.type) || function.type->family->form != FORM_POINTER ||
        (!type_is_primitive(type) && type != type_nothing))
        return (Held){0};
    emit_scratch(emitter, sizeof(ForeignCall) / sizeof(uint64_t) - 1);
    size_t integers = 0, floats = 0;
    uint64_t float_positions = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_float =
            llvm.TypeOf(arguments[i]) == emitter->real || llvm.TypeOf(arguments[i]) == emitter->single;
        if (is_float ? floats == FOREIGN_FLOAT_LIMIT : integers == FOREIGN_INTEGER_LIMIT)
            return (Held){0};
        float_positions |= (uint64_t)is_float << i;
        fill(emitter,
             is_float ? offsetof(ForeignCall, floats) + sizeof(double) * floats++
                      : offsetof(ForeignCall, integers) + sizeof(uint64_t) * integers++,
             arguments[i]);
    }
    fill(emitter, offsetof(ForeignCall, float_positions), emit_word(emitter, float_positions));
    fill(emitter, offsetof(ForeignCall, function), emit_primitive(emitter, function));
    fill(emitter, offsetof(ForeignCall, returns_float), emit_word(emitter, type_is_float(type)));
    LLVMValueRef bits = CALL_C(emitter, foreign_call, emitter->word, CALL_ANY, emitter->scratch);
    if (type == type_nothing)
        return held_constant(value_nothing);
    return held_primitive(type, emit_from_word(emitter, bits, shape_of(type)->leaves[0].kind));
}

Held emit_c_call(Emitter *emitter, const Operation *operation)
{
    const Held *given = operation->arguments;
    bool is_service = operation->id == INTRINSIC_call_service;
    if ((!is_service && operation->id != INTRINSIC_call_foreign) || !given[0].constant ||
        !given[2].constant || (is_service && !given[1].constant))
        return (Held){0};
    size_t count = operation->count - FIRST_ARGUMENT;
    LLVMValueRef *arguments = HEAP_ARRAY(LLVMValueRef, count);
    for (size_t i = 0; i < count; i++) {
        arguments[i] = c_argument(emitter, given[2].constant, i, given[FIRST_ARGUMENT + i]);
        if (!arguments[i])
            return (Held){0};
    }
    Type *type = operation->result.type;
    return is_service ? call_service(emitter, given[1].constant, type, arguments, count)
                      : call_foreign(emitter, given[1], type, arguments, count);
}
