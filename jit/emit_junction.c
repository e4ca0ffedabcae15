/* Where paths meet. Each arrival converts its values to a common form in its own block, which is why that
 * block stays open until all have arrived. */
#include "jit/emit.h"

typedef enum { MERGE_NONE, MERGE_SAME, MERGE_BOXES, MERGE_LEAVES } Merge;

void junction_arrive(Emitter *emitter, Junction *junction, const Held *values, size_t count)
{
    LIST_PUSH(&junction->arrivals, (Arrival){llvm.GetInsertBlock(emitter->builder),
                                             llvm.GetCurrentDebugLocation2(emitter->builder),
                                             heap_copy(values, count * sizeof *values)});
}

static bool is_same(const Held *a, const Held *b)
{
    return a->type == b->type && a->constant == b->constant && a->box == b->box && a->leaves == b->leaves &&
           a->defined == b->defined;
}

static Merge choose_merge(const Junction *junction, size_t index, Fact fact, bool varying)
{
    if (!fact.type)
        return MERGE_NONE;
    bool same = !varying, boxed = !varying && !fact.maybe_undefined, any_box = false;
    for (uint32_t i = 0; i < junction->arrivals.count; i++) {
        const Held *value = &junction->arrivals.items[i].values[index];
        same &= is_same(value, &junction->arrivals.items[0].values[index]);
        boxed &= value->box || value->constant;
        any_box |= value->box != NULL;
    }
    /* Values that all came boxed may well be needed boxed again. */
    return same                                                                  ? MERGE_SAME
           : boxed && any_box && !fact.constant && !type_is_primitive(fact.type) ? MERGE_BOXES
                                                                                 : MERGE_LEAVES;
}

/* The type whose shape a merged value travels in. */
static Type *carrier(Merge merge, Fact fact)
{
    return merge == MERGE_BOXES ? type_any : fact.constant ? type_nothing : fact.type;
}

Held emit_carried(Emitter *emitter, Held value, Type *type, bool maybe_undefined)
{
    Held result = {.type = type};
    if (value.defined && known_bit(value.defined) < 0 && value.type != type && shape_of(type)->leaf_count) {
        /* Converting an undefined value would follow its junk pointers. */
        Junction junction = {0};
        LLVMBasicBlockRef undefined = emit_if(emitter, value.defined);
        junction_add(emitter, &junction, held_leaves(type, emit_leaves(emitter, value, type)));
        emit_move_to(emitter, undefined);
        junction_add(emitter, &junction, held_leaves(type, emit_leaves(emitter, held_nowhere(), type)));
        result.leaves = emit_leaves(emitter, junction_result(emitter, &junction, fact_of_type(type)), type);
    } else {
        result.leaves = emit_leaves(emitter, value, type);
    }
    if (maybe_undefined)
        result.defined = value.defined ? value.defined : emit_bit(emitter, true);
    return result;
}

static Held new_phis(Emitter *emitter, Type *type, bool maybe_undefined)
{
    const Shape *shape = shape_of(type);
    Held phis = {.type = type, .leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count)};
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        phis.leaves[i] = llvm.BuildPhi(emitter->builder, emit_leaf_type(emitter, shape->leaves[i].kind), "");
    if (maybe_undefined)
        phis.defined = llvm.BuildPhi(emitter->builder, emitter->bit, "");
    return phis;
}

void junction_enter(Emitter *emitter, const Junction *junction, const Held *values, size_t count)
{
    const Held *phis = junction->phis;
    Held *incoming = HEAP_ARRAY(Held, count);
    for (size_t i = 0; i < count; i++)
        if (phis[i].type)
            incoming[i] = emit_carried(emitter, values[i], phis[i].type, phis[i].defined != NULL);
    LLVMBasicBlockRef block = llvm.GetInsertBlock(emitter->builder);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; phis[i].type && j < shape_of(phis[i].type)->leaf_count; j++)
            llvm.AddIncoming(phis[i].leaves[j], &incoming[i].leaves[j], &block, 1);
        if (phis[i].defined)
            llvm.AddIncoming(phis[i].defined, &incoming[i].defined, &block, 1);
    }
    llvm.BuildBr(emitter->builder, junction->head);
}

static Held merged_value(Held phis, Merge merge, Fact fact)
{
    Held value = fact.constant          ? held_constant(fact.constant)
                 : merge == MERGE_BOXES ? held_box(fact.type, phis.leaves[0])
                                        : held_leaves(fact.type, phis.leaves);
    value.defined = phis.defined;
    return value;
}

/* A slot that may be undefined keeps its form, since narrowing could read through junk. */
static Held as_known(Emitter *emitter, Held value, Fact fact)
{
    if (fact.maybe_undefined)
        return value;
    value.defined = NULL;
    return emit_as_known(emitter, value, fact);
}

Held *junction_close(Emitter *emitter, Junction *junction, const Fact *facts, const bool *varying,
                     size_t count)
{
    const Arrival *arrivals = junction->arrivals.items;
    Held *values = heap_copy(arrivals[0].values, count * sizeof *values);
    LLVMMetadataRef location = llvm.GetCurrentDebugLocation2(emitter->builder);
    bool joins = varying || junction->arrivals.count > 1;
    junction->head = joins ? emit_block(emitter) : arrivals[0].block;
    junction->phis = HEAP_ARRAY(Held, count);
    emit_move_to(emitter, junction->head);
    for (size_t i = 0; joins && i < count; i++) {
        Merge merge = choose_merge(junction, i, facts[i], varying && varying[i]);
        if (merge == MERGE_BOXES || merge == MERGE_LEAVES) {
            junction->phis[i] = new_phis(emitter, carrier(merge, facts[i]), facts[i].maybe_undefined);
            values[i] = merged_value(junction->phis[i], merge, facts[i]);
        }
    }
    for (uint32_t i = 0; joins && i < junction->arrivals.count; i++) {
        emit_move_to(emitter, arrivals[i].block);
        llvm.SetCurrentDebugLocation2(emitter->builder, arrivals[i].location);
        junction_enter(emitter, junction, arrivals[i].values, count);
    }
    emit_move_to(emitter, junction->head);
    llvm.SetCurrentDebugLocation2(emitter->builder, location);
    for (size_t i = 0; i < count; i++)
        values[i] = facts[i].type ? as_known(emitter, values[i], facts[i]) : held_nowhere();
    return values;
}

void junction_add(Emitter *emitter, Junction *junction, Held value)
{
    if (value.type != type_bottom)
        junction_arrive(emitter, junction, &value, 1);
}

Held junction_result(Emitter *emitter, Junction *junction, Fact fact)
{
    if (junction->arrivals.count)
        return *junction_close(emitter, junction, &fact, NULL, 1);
    emit_move_to(emitter, emit_block(emitter));
    return held_nowhere();
}
