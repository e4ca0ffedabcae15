/* The intrinsics on numbers. */
#include "jit/emit.h"

typedef struct {
    Emitter *emitter;
    LLVMBuilderRef builder;
    Form form;
    LLVMTypeRef type;
    LLVMValueRef a, b, c;
} Operands;

static LLVMValueRef constant(const Operands *on, uint64_t number)
{
    return llvm.ConstInt(on->type, number, false);
}

static LLVMValueRef differs(const Operands *on, LLVMValueRef a, LLVMValueRef b)
{
    return llvm.BuildICmp(on->builder, LLVMIntNE, a, b, "");
}

static LLVMValueRef divide(const Operands *on, bool remainder)
{
    LLVMValueRef possible = differs(on, on->b, constant(on, 0)), divisor = on->b;
    if (on->form == FORM_SIGNED) {
        LLVMValueRef is_safe = differs(on, on->b, llvm.ConstAllOnes(on->type));
        LLVMValueRef least = constant(on, UINT64_C(1) << (llvm.GetIntTypeWidth(on->type) - 1));
        /* The least integer over -1 traps, though its remainder is just zero. */
        if (remainder)
            divisor = llvm.BuildSelect(on->builder, is_safe, divisor, constant(on, 1), "");
        else if (known_bit(is_safe) != 1)
            possible = llvm.BuildAnd(on->builder, possible,
                                     llvm.BuildOr(on->builder, is_safe, differs(on, on->a, least), ""), "");
    }
    emit_require(on->emitter, possible, error_raise_divide, NULL);
    LLVMOpcode opcode =
        on->form == FORM_SIGNED ? (remainder ? LLVMSRem : LLVMSDiv) : (remainder ? LLVMURem : LLVMUDiv);
    return llvm.BuildBinOp(on->builder, opcode, on->a, divisor, "");
}

static LLVMValueRef shift(const Operands *on, LLVMOpcode opcode)
{
    unsigned width = llvm.GetIntTypeWidth(on->type);
    LLVMValueRef fits =
        llvm.BuildICmp(on->builder, LLVMIntULT, on->b, llvm.ConstInt(llvm.TypeOf(on->b), width, false), "");
    LLVMValueRef distance = llvm.BuildIntCast2(on->builder, on->b, on->type, false, "");
    if (opcode == LLVMAShr)
        return llvm.BuildBinOp(on->builder, opcode, on->a,
                               llvm.BuildSelect(on->builder, fits, distance, constant(on, width - 1), ""),
                               "");
    return llvm.BuildSelect(on->builder, fits, llvm.BuildBinOp(on->builder, opcode, on->a, distance, ""),
                            constant(on, 0), "");
}

static LLVMValueRef count_bits(const Operands *on, const char *name, bool takes_flag)
{
    LLVMValueRef arguments[] = {on->a, emit_bit(on->emitter, false)};
    return emit_to_word(on->emitter,
                        emit_llvm_intrinsic(on->emitter, name, on->type, arguments, 1 + takes_flag));
}

static LLVMValueRef multiply_high(const Operands *on)
{
    LLVMTypeRef wide = llvm.IntTypeInContext(on->emitter->context, 128);
    LLVMValueRef product = llvm.BuildBinOp(on->builder, LLVMMul, llvm.BuildZExt(on->builder, on->a, wide, ""),
                                           llvm.BuildZExt(on->builder, on->b, wide, ""), "");
    return llvm.BuildTrunc(
        on->builder, llvm.BuildBinOp(on->builder, LLVMLShr, product, llvm.ConstInt(wide, 64, false), ""),
        on->type, "");
}

static LLVMValueRef on_integers(const Operands *on, IntrinsicId id)
{
    static const LLVMOpcode opcodes[INTRINSIC_COUNT] = {
        [INTRINSIC_add] = LLVMAdd,     [INTRINSIC_subtract] = LLVMSub, [INTRINSIC_multiply] = LLVMMul,
        [INTRINSIC_bit_and] = LLVMAnd, [INTRINSIC_bit_or] = LLVMOr,    [INTRINSIC_bit_xor] = LLVMXor};
    bool is_signed = on->form == FORM_SIGNED;
    switch (id) {
    case INTRINSIC_equal:
        return llvm.BuildICmp(on->builder, LLVMIntEQ, on->a, on->b, "");
    case INTRINSIC_less:
        return llvm.BuildICmp(on->builder, is_signed ? LLVMIntSLT : LLVMIntULT, on->a, on->b, "");
    case INTRINSIC_less_or_equal:
        return llvm.BuildICmp(on->builder, is_signed ? LLVMIntSLE : LLVMIntULE, on->a, on->b, "");
    default:
        if (on->form == FORM_POINTER)
            return NULL;
    }
    switch (id) {
    case INTRINSIC_divide:
    case INTRINSIC_remainder:
        return divide(on, id == INTRINSIC_remainder);
    case INTRINSIC_negate:
        return llvm.BuildBinOp(on->builder, LLVMSub, constant(on, 0), on->a, "");
    case INTRINSIC_bit_not:
        return llvm.BuildNot(on->builder, on->a, "");
    case INTRINSIC_shift_left:
        return shift(on, LLVMShl);
    case INTRINSIC_shift_right:
    case INTRINSIC_shift_right_logical:
        return shift(on, is_signed && id == INTRINSIC_shift_right ? LLVMAShr : LLVMLShr);
    case INTRINSIC_count_ones:
        return count_bits(on, "llvm.ctpop", false);
    case INTRINSIC_leading_zeros:
        return count_bits(on, "llvm.ctlz", true);
    case INTRINSIC_trailing_zeros:
        return count_bits(on, "llvm.cttz", true);
    case INTRINSIC_multiply_high:
        return multiply_high(on);
    default:
        return opcodes[id] ? llvm.BuildBinOp(on->builder, opcodes[id], on->a, on->b, "") : NULL;
    }
}

/* Before version 18, LLVM's interface for C cannot loosen an operation. */
static LLVMValueRef loosely(const Operands *on, LLVMOpcode opcode)
{
    LLVMValueRef result = llvm.BuildBinOp(on->builder, opcode, on->a, on->b, "");
#if LLVM_VERSION_MAJOR >= 18
    if (llvm.IsAInstruction(result))
        llvm.SetFastMathFlags(result,
                              opcode == LLVMFDiv ? LLVMFastMathAllowReciprocal : LLVMFastMathAllowReassoc);
#endif
    return result;
}

static LLVMValueRef on_floats(const Operands *on, IntrinsicId id, size_t count)
{
    static const LLVMOpcode opcodes[INTRINSIC_COUNT] = {[INTRINSIC_add] = LLVMFAdd,
                                                        [INTRINSIC_subtract] = LLVMFSub,
                                                        [INTRINSIC_multiply] = LLVMFMul,
                                                        [INTRINSIC_divide] = LLVMFDiv};
    static const LLVMRealPredicate predicates[INTRINSIC_COUNT] = {[INTRINSIC_equal] = LLVMRealOEQ,
                                                                  [INTRINSIC_less] = LLVMRealOLT,
                                                                  [INTRINSIC_less_or_equal] = LLVMRealOLE};
    static const char *const names[INTRINSIC_COUNT] = {
        [INTRINSIC_sqrt] = "llvm.sqrt", [INTRINSIC_abs] = "llvm.fabs",    [INTRINSIC_floor] = "llvm.floor",
        [INTRINSIC_ceil] = "llvm.ceil", [INTRINSIC_trunc] = "llvm.trunc", [INTRINSIC_rint] = "llvm.rint",
        [INTRINSIC_fma] = "llvm.fma"};
    if (id == INTRINSIC_add_in_any_order || id == INTRINSIC_multiply_in_any_order)
        return loosely(on, id == INTRINSIC_add_in_any_order ? LLVMFAdd : LLVMFMul);
    if (id == INTRINSIC_divide_loosely)
        return loosely(on, LLVMFDiv);
    if (opcodes[id])
        return llvm.BuildBinOp(on->builder, opcodes[id], on->a, on->b, "");
    if (predicates[id])
        return llvm.BuildFCmp(on->builder, predicates[id], on->a, on->b, "");
    if (names[id])
        return emit_llvm_intrinsic(on->emitter, names[id], on->type, (LLVMValueRef[]){on->a, on->b, on->c},
                                   count);
    return id == INTRINSIC_negate ? llvm.BuildFNeg(on->builder, on->a, "") : NULL;
}

static LLVMValueRef cast(Emitter *emitter, Held value, Type *target, bool keeps_bits)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef leaf = emit_primitive(emitter, value);
    LeafKind kind = shape_of(target)->leaves[0].kind;
    LLVMTypeRef type = emit_leaf_type(emitter, kind);
    Form from = value.type->family->form, to = target->family->form;
    if (llvm.TypeOf(leaf) == type)
        return leaf;
    if (from == FORM_FLOAT && to == FORM_FLOAT)
        return llvm.BuildCast(builder, kind == LEAF_FLOAT ? LLVMFPExt : LLVMFPTrunc, leaf, type, "");
    /* The library may test the range after it has converted, so a result out of range must be harmless. */
    if (!keeps_bits && from == FORM_FLOAT)
        return llvm.BuildFreeze(
            builder, llvm.BuildCast(builder, to == FORM_SIGNED ? LLVMFPToSI : LLVMFPToUI, leaf, type, ""),
            "");
    if (!keeps_bits && to == FORM_FLOAT)
        return llvm.BuildCast(builder, from == FORM_SIGNED ? LLVMSIToFP : LLVMUIToFP, leaf, type, "");
    LLVMValueRef word = from == FORM_POINTER  ? llvm.BuildCast(builder, LLVMPtrToInt, leaf, emitter->word, "")
                        : from == FORM_SIGNED ? llvm.BuildIntCast2(builder, leaf, emitter->word, true, "")
                                              : emit_to_word(emitter, leaf);
    return emit_from_word(emitter, word, kind);
}

Held emit_number_intrinsic(Emitter *emitter, const Operation *operation)
{
    IntrinsicId id = operation->id;
    const Held *arguments = operation->arguments;
    Type *result = operation->result.type;
    if (id > INTRINSIC_reinterpret || !type_is_primitive(result))
        return (Held){0};
    if (id == INTRINSIC_cast || id == INTRINSIC_reinterpret)
        return type_is_primitive(arguments[1].type)
                   ? held_primitive(result, cast(emitter, arguments[1], result, id == INTRINSIC_reinterpret))
                   : (Held){0};
    LLVMValueRef leaves[3] = {0};
    bool is_shift = id >= INTRINSIC_shift_left && id <= INTRINSIC_shift_right_logical;
    for (size_t i = 0; i < operation->count; i++) {
        if (!type_is_primitive(arguments[i].type))
            return (Held){0};
        leaves[i] = emit_primitive(emitter, arguments[i]);
        if (!is_shift && llvm.TypeOf(leaves[i]) != llvm.TypeOf(leaves[0]))
            return (Held){0};
    }
    const Operands on = {
        emitter,   emitter->builder, arguments[0].type->family->form, llvm.TypeOf(leaves[0]), leaves[0],
        leaves[1], leaves[2]};
    LLVMValueRef leaf = on.form == FORM_FLOAT ? on_floats(&on, id, operation->count) : on_integers(&on, id);
    return leaf ? held_primitive(result, leaf) : (Held){0};
}
