/* Constants, calls and blocks. */
#include "jit/emit.h"

#include <string.h>

/* The encodings of attribute values, which the C API does not name (llvm/Support/ModRef.h,
 * llvm/IR/Attributes.h). */
enum { MEMORY_NONE = 0, MEMORY_INACCESSIBLE_ONLY = 3 << 2 };

LLVMTypeRef emit_leaf_type(const Emitter *emitter, LeafKind kind)
{
    if (kind == LEAF_BOOL)
        return emitter->bit;
    if (kind == LEAF_FLOAT32 || kind == LEAF_FLOAT)
        return kind == LEAF_FLOAT32 ? emitter->single : emitter->real;
    return kind > LEAF_FLOAT ? emitter->pointer
                             : llvm.IntTypeInContext(emitter->context, 8U << (kind - LEAF_8));
}

LLVMTypeRef emit_word_type(const Emitter *emitter, LeafKind kind)
{
    return kind > LEAF_FLOAT ? emitter->pointer : emitter->word;
}

LLVMValueRef emit_word(const Emitter *emitter, uint64_t number)
{
    return llvm.ConstInt(emitter->word, number, false);
}

LLVMValueRef emit_bit(const Emitter *emitter, bool truth)
{
    return llvm.ConstInt(emitter->bit, truth, false);
}

LLVMValueRef emit_address(Emitter *emitter, const void *address)
{
    LIST_PUSH(&emitter->roots, (Value)address);
    return llvm.ConstIntToPtr(emit_word(emitter, (uintptr_t)address), emitter->pointer);
}

LLVMValueRef emit_to_word(Emitter *emitter, LLVMValueRef leaf)
{
    if (llvm.TypeOf(leaf) == emitter->pointer)
        return leaf;
    if (llvm.TypeOf(leaf) == emitter->single)
        leaf = llvm.BuildCast(emitter->builder, LLVMBitCast, leaf, emit_leaf_type(emitter, LEAF_32), "");
    return llvm.BuildZExtOrBitCast(emitter->builder, leaf, emitter->word, "");
}

LLVMValueRef emit_from_word(Emitter *emitter, LLVMValueRef word, LeafKind kind)
{
    LLVMTypeRef type = emit_leaf_type(emitter, kind);
    if (type == emitter->pointer && llvm.TypeOf(word) != type)
        return llvm.BuildIntToPtr(emitter->builder, word, type, "");
    if (kind == LEAF_FLOAT32)
        word = emit_from_word(emitter, word, LEAF_32);
    return llvm.BuildTruncOrBitCast(emitter->builder, word, type, "");
}

LLVMAttributeRef emit_attribute(const Emitter *emitter, const char *name, uint64_t value)
{
    return llvm.CreateEnumAttribute(emitter->context, llvm.GetEnumAttributeKindForName(name, strlen(name)),
                                    value);
}

static void mark_call(const Emitter *emitter, LLVMValueRef call, const char *name, uint64_t value)
{
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex, emit_attribute(emitter, name, value));
}

LLVMValueRef emit_call(Emitter *emitter, LLVMValueRef callee, LLVMTypeRef result, LLVMValueRef *arguments,
                       size_t count, CallKind kind)
{
    LLVMTypeRef types[count + 1];
    for (size_t i = 0; i < count; i++)
        types[i] = llvm.TypeOf(arguments[i]);
    LLVMTypeRef signature = llvm.FunctionType(result, types, (unsigned)count, false);
    LLVMValueRef call = llvm.BuildCall2(emitter->builder, signature, callee, arguments, (unsigned)count, "");
    /* Calls from different lines must stay apart, or a backtrace could name neither. */
    mark_call(emitter, call, "nomerge", 0);
    if (kind == CALL_RAISES) {
        mark_call(emitter, call, "noreturn", 0);
        mark_call(emitter, call, "cold", 0);
    } else if (kind != CALL_ANY) {
        mark_call(emitter, call, "memory", kind == CALL_PURE ? MEMORY_NONE : MEMORY_INACCESSIBLE_ONLY);
        mark_call(emitter, call, "willreturn", 0);
        mark_call(emitter, call, "nounwind", 0);
    }
    return call;
}

LLVMValueRef emit_llvm_intrinsic(Emitter *emitter, const char *name, LLVMTypeRef type,
                                 LLVMValueRef *arguments, size_t count)
{
    unsigned id = llvm.LookupIntrinsicID(name, strlen(name));
    size_t overloads = type && llvm.IntrinsicIsOverloaded(id);
    LLVMValueRef callee = llvm.GetIntrinsicDeclaration(emitter->module, id, &type, overloads);
    return llvm.BuildCall2(emitter->builder, llvm.GlobalGetValueType(callee), callee, arguments,
                           (unsigned)count, "");
}

LLVMBasicBlockRef emit_block(Emitter *emitter)
{
    return llvm.AppendBasicBlockInContext(emitter->context, emitter->function, "");
}

void emit_move_to(Emitter *emitter, LLVMBasicBlockRef block)
{
    llvm.PositionBuilderAtEnd(emitter->builder, block);
}

LLVMBasicBlockRef emit_if(Emitter *emitter, LLVMValueRef condition)
{
    LLVMBasicBlockRef then = emit_block(emitter), otherwise = emit_block(emitter);
    llvm.BuildCondBr(emitter->builder, condition, then, otherwise);
    emit_move_to(emitter, then);
    return otherwise;
}

/* Blocks that are left open are closed when the function is finished. */
int known_bit(LLVMValueRef bit)
{
    return llvm.IsAConstantInt(bit) ? (int)llvm.ConstIntGetZExtValue(bit) : -1;
}

void emit_require(Emitter *emitter, LLVMValueRef condition, void (*raise)(void), const void *argument)
{
    if (known_bit(condition) == 1)
        return;
    LLVMBasicBlockRef failure = emit_if(emitter, condition), success = llvm.GetInsertBlock(emitter->builder);
    emit_move_to(emitter, failure);
    LLVMValueRef address = emit_address(emitter, argument);
    emit_call(emitter, emit_address(emitter, (const void *)raise), emitter->none, &address, argument != NULL,
              CALL_RAISES);
    llvm.BuildUnreachable(emitter->builder);
    emit_move_to(emitter, success);
}
