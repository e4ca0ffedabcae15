/* `isa` and `===`. */
#include "jit/emit.h"

#include "runtime/vm/layout.h"

enum { INLINE_TEST_LIMIT = 8 };

static LLVMValueRef equal(Emitter *emitter, LLVMValueRef a, LLVMValueRef b)
{
    return llvm.BuildICmp(emitter->builder, LLVMIntEQ, a, b, "");
}

LLVMValueRef emit_type_of(Emitter *emitter, LLVMValueRef box)
{
    return emit_load(emitter, emitter->pointer, box, emit_region(emitter, REGION_IMMUTABLE));
}

static uint64_t test_isa(Value value, Type *type)
{
    return value_isa(value, type);
}

static uint64_t test_identical(Value a, Value b)
{
    return values_identical(a, b);
}

/* The one object that has the type, if its address tells. */
static Value only_object(Type *type)
{
    Value only = type_only_value(type);
    return only && type_of(only) != type_union_all ? only : NULL;
}

static LLVMValueRef box_isa(Emitter *emitter, LLVMValueRef box, Type *type)
{
    if (only_object(type))
        return equal(emitter, box, emit_address(emitter, only_object(type)));
    if (type->concrete)
        return equal(emitter, emit_type_of(emitter, box), emit_address(emitter, type));
    if (type->kind != TYPE_UNION || type->count > INLINE_TEST_LIMIT) {
        LLVMValueRef answer =
            CALL_C(emitter, test_isa, emitter->word, CALL_ANY, box, emit_address(emitter, type));
        return emit_from_word(emitter, answer, LEAF_BOOL);
    }
    LLVMValueRef any = emit_bit(emitter, false);
    for (uint32_t i = 0; i < type->count; i++)
        any = llvm.BuildOr(emitter->builder, box_isa(emitter, box, type->parameters[i]), any, "");
    return any;
}

/* Null unless each member is wholly inside the type or wholly outside it. */
static LLVMValueRef member_isa(Emitter *emitter, Held value, Type *type)
{
    LLVMValueRef any = emit_bit(emitter, false);
    for (uint32_t i = 0; i < value.type->count; i++) {
        Type *member = value.type->parameters[i];
        if (subtype(member, type))
            any = llvm.BuildOr(emitter->builder,
                               equal(emitter, value.leaves[0], llvm.ConstInt(emitter->byte, i, false)), any,
                               "");
        else if (types_may_overlap(member, type))
            return NULL;
    }
    return any;
}

LLVMValueRef emit_isa(Emitter *emitter, Held value, Type *type)
{
    bool always = subtype(value.type, type);
    if (always || !types_may_overlap(value.type, type))
        return emit_bit(emitter, always);
    LLVMValueRef answer =
        value.leaves && value.type->kind == TYPE_UNION ? member_isa(emitter, value, type) : NULL;
    if (answer)
        return answer;
    LLVMValueRef box = emit_box(emitter, value);
    Type *rest = type_without(value.type, type);
    if (only_object(rest))
        return llvm.BuildNot(emitter->builder, box_isa(emitter, box, rest), "");
    return box_isa(emitter, box,
                   value.type->kind == TYPE_UNION && rest != value.type ? type_meet(value.type, type) : type);
}

/* Whether a value of the type is identical only to itself, wherever the other comes from. */
static bool is_told_by_address(Type *type)
{
    for (uint32_t i = 0; i < type_member_count(type); i++) {
        Type *member = type_member(type, i);
        const Family *family = type_unwrap(member)->family;
        if (!only_object(member) && member != type_symbol && member != type_data_type &&
            member != type_module && (!family || family->form != FORM_MUTABLE))
            return false;
    }
    return true;
}

static LLVMValueRef same_type_identical(Emitter *emitter, Held a, Held b)
{
    const Shape *shape = shape_of(a.type);
    a = held_leaves(a.type, emit_leaves(emitter, a, a.type));
    b = held_leaves(a.type, emit_leaves(emitter, b, a.type));
    if (shape->kind == SHAPE_PRIMITIVE)
        return equal(emitter, emit_to_word(emitter, a.leaves[0]), emit_to_word(emitter, b.leaves[0]));
    LLVMValueRef all = emit_bit(emitter, true);
    for (uint32_t i = 0; i < shape->part_count; i++)
        all = llvm.BuildAnd(emitter->builder, emit_identical(emitter, held_part(a, i), held_part(b, i)), all,
                            "");
    return all;
}

static bool is_unboxed_concrete(const Held *value)
{
    return value->type->concrete && shape_of(value->type)->kind != SHAPE_BOXED;
}

/* `if_true` is only computed where the condition holds. */
static LLVMValueRef finish_choice(Emitter *emitter, LLVMBasicBlockRef otherwise, LLVMValueRef if_true,
                                  bool if_false)
{
    Junction junction = {0};
    junction_add(emitter, &junction, held_primitive(type_bool, if_true));
    emit_move_to(emitter, otherwise);
    junction_add(emitter, &junction, held_constant(box_bool(if_false)));
    return emit_primitive(emitter, junction_result(emitter, &junction, fact_of_type(type_bool)));
}

LLVMValueRef emit_identical(Emitter *emitter, Held a, Held b)
{
    if (!types_may_overlap(a.type, b.type))
        return emit_bit(emitter, false);
    if (type_only_value(a.type) || type_only_value(b.type))
        return type_only_value(a.type) ? emit_isa(emitter, b, a.type) : emit_isa(emitter, a, b.type);
    if (is_unboxed_concrete(&b) && !is_unboxed_concrete(&a))
        return emit_identical(emitter, b, a);
    if (is_unboxed_concrete(&a)) {
        if (a.type == b.type)
            return same_type_identical(emitter, a, b);
        LLVMBasicBlockRef other_type = emit_if(emitter, emit_isa(emitter, b, a.type));
        return finish_choice(emitter, other_type, same_type_identical(emitter, a, b), false);
    }
    LLVMValueRef left = emit_box(emitter, a), right = emit_box(emitter, b);
    if (is_told_by_address(a.type) || is_told_by_address(b.type))
        return equal(emitter, left, right);
    LLVMBasicBlockRef same_object =
        emit_if(emitter, llvm.BuildNot(emitter->builder, equal(emitter, left, right), ""));
    LLVMValueRef answer = CALL_C(emitter, test_identical, emitter->word, CALL_ANY, left, right);
    return finish_choice(emitter, same_object, emit_from_word(emitter, answer, LEAF_BOOL), true);
}
