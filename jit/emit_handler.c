#include "jit/emit_handler.h"

static Type *shadow_type(Fact fact)
{
    return fact.constant ? type_nothing : fact.type;
}

static LLVMValueRef frame_words(Emitter *emitter, size_t count)
{
    LLVMBuilderRef builder = llvm.CreateBuilderInContext(emitter->context);
    llvm.PositionBuilderBefore(builder, emitter->scratch);
    LLVMValueRef words = llvm.BuildArrayAlloca(builder, emitter->word, emit_word(emitter, count), "");
    llvm.SetAlignment(words, _Alignof(max_align_t));
    llvm.DisposeBuilder(builder);
    return words;
}

Catcher *catcher_new(Emitter *emitter, const Fact *facts, uint32_t slot_count)
{
    Catcher *catcher = HEAP_NEW(Catcher);
    *catcher = (Catcher){facts, slot_count, frame_words(emitter, sizeof(Handler) / sizeof(uint64_t) + 1),
                         HEAP_ARRAY(LLVMValueRef, slot_count)};
    for (uint32_t i = 0; i < slot_count; i++)
        if (facts[i].type)
            catcher->shadows[i] = frame_words(emitter, shape_of(shadow_type(facts[i]))->leaf_count + 1);
    return catcher;
}

/* The word after the leaves says whether the slot is defined. */
static LLVMValueRef shadow_word(Emitter *emitter, const Catcher *catcher, uint32_t slot, uint32_t index)
{
    return emit_offset(emitter, catcher->shadows[slot], (int64_t)(index * sizeof(uint64_t)));
}

void catcher_update(Emitter *emitter, const Catcher *catcher, uint32_t slot, Held value)
{
    Fact fact = catcher->facts[slot];
    if (!fact.type)
        return;
    Held carried = emit_carried(emitter, value, shadow_type(fact), fact.maybe_undefined);
    uint32_t count = shape_of(carried.type)->leaf_count;
    for (uint32_t i = 0; i < count + fact.maybe_undefined; i++)
        llvm.SetVolatile(emit_store(emitter, i < count ? carried.leaves[i] : carried.defined,
                                    shadow_word(emitter, catcher, slot, i),
                                    emit_region(emitter, REGION_SCRATCH)),
                         true);
}

static Held restored(Emitter *emitter, const Catcher *catcher, uint32_t slot)
{
    Fact fact = catcher->facts[slot];
    const Shape *shape = shape_of(shadow_type(fact));
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count + 1);
    for (uint32_t i = 0; i < shape->leaf_count + fact.maybe_undefined; i++) {
        LLVMTypeRef type = emit_leaf_type(emitter, i < shape->leaf_count ? shape->leaves[i].kind : LEAF_BOOL);
        leaves[i] = emit_load(emitter, type, shadow_word(emitter, catcher, slot, i),
                              emit_region(emitter, REGION_SCRATCH));
        llvm.SetVolatile(leaves[i], true);
    }
    Held value = fact.constant ? held_constant(fact.constant) : held_leaves(fact.type, leaves);
    value.defined = leaves[shape->leaf_count];
    return value;
}

void catcher_enter(Emitter *emitter, const Catcher *catcher, const Held *slots, Junction *junction)
{
    for (uint32_t i = 0; i < catcher->slot_count; i++)
        catcher_update(emitter, catcher, i, slots[i]);
    /* The buffer is filled before the handler is pushed, since Ctrl-C may raise between the two. */
    LLVMTypeRef integer = emit_leaf_type(emitter, LEAF_32);
    /* Only Windows reads the second argument, where zero keeps longjmp from unwinding. */
    LLVMValueRef resumed =
        CALL_C(emitter, _setjmp, integer, CALL_ANY,
               emit_offset(emitter, catcher->record, offsetof(Handler, resume)), emit_word(emitter, 0));
    llvm.AddCallSiteAttribute(resumed, LLVMAttributeFunctionIndex,
                              emit_attribute(emitter, "returns_twice", 0));
    LLVMBasicBlockRef first_time = emit_if(emitter, llvm.BuildIsNotNull(emitter->builder, resumed, ""));
    Held *values = HEAP_ARRAY(Held, catcher->slot_count);
    for (uint32_t i = 0; i < catcher->slot_count; i++)
        values[i] = catcher->facts[i].type ? restored(emitter, catcher, i) : held_nowhere();
    junction_arrive(emitter, junction, values, catcher->slot_count);
    emit_move_to(emitter, first_time);
    CALL_C(emitter, handler_enter, emitter->none, CALL_ANY, catcher->record);
}
