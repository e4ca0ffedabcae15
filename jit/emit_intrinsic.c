/* Any intrinsic can be run by its C function on boxes. The common ones have code of their own for the
 * types that matter. */
#include "jit/emit.h"

static LLVMValueRef call_boxed(Emitter *emitter, const Operation *operation, CallKind kind)
{
    LLVMValueRef boxes = emit_boxes(emitter, operation->arguments, operation->count);
    return CALL_C(emitter, intrinsics[operation->id].run, emitter->pointer, kind, boxes,
                  emit_word(emitter, operation->count));
}

Held emit_boxed_intrinsic(Emitter *emitter, const Operation *operation)
{
    Type *type = operation->result.type;
    return held_box(type, call_boxed(emitter, operation, type == type_bottom ? CALL_RAISES : CALL_ANY));
}

void emit_guard(Emitter *emitter, const Operation *operation, LLVMValueRef condition)
{
    if (known_bit(condition) == 1)
        return;
    LLVMBasicBlockRef failure = emit_if(emitter, condition), success = llvm.GetInsertBlock(emitter->builder);
    emit_move_to(emitter, failure);
    call_boxed(emitter, operation, CALL_RAISES);
    emit_move_to(emitter, success);
}

Held emit_intrinsic(Emitter *emitter, const Operation *operation)
{
    static Held (*const kinds[])(Emitter *, const Operation *) = {
        emit_number_intrinsic, emit_object_intrinsic, emit_memory_intrinsic, emit_c_call};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && operation->result.type != type_bottom; i++) {
        Held result = kinds[i](emitter, operation);
        if (result.type)
            return result;
    }
    return emit_boxed_intrinsic(emitter, operation);
}
