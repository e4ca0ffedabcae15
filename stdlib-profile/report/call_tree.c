#include "stdlib-profile/report/call_tree.h"

#include "stdlib-profile/report/charges.h"

/* Where a step last led. It is recursion to meet the step again in the same trace. */
typedef struct step_visit {
    uint32_t trace, node;
} step_visit;

typedef struct {
    report *owner;
    bool inverted;
    call_tree nodes;
    word_index older_children; /* most nodes have one child, so a node's newest is found without this */
    uint32_t trace;
    uint64_t weight;
    uint32_t to_skip;    /* the labels at the start of the trace that are still to be left out */
    uint32_t first_node; /* of the trace, or zero */
} tree_builder;

static uint64_t edge(uint32_t parent, uint32_t label)
{
    return (uint64_t)parent << 32 | label;
}

static uint32_t child_for(tree_builder *builder, uint32_t parent, uint32_t label)
{
    arena *memory = &builder->owner->memory;
    uint32_t newest = builder->nodes.items[parent].first_child;
    if (newest) {
        uint32_t newest_label = builder->nodes.items[newest].label;
        uint32_t found =
            newest_label == label ? newest : word_index_find(&builder->older_children, edge(parent, label));
        if (found != NO_INDEX)
            return found;
        word_index_put(memory, &builder->older_children, edge(parent, newest_label), newest);
    }
    uint32_t child =
        ARRAY_APPEND(memory, builder->nodes, (call_node){.label = label, .next_sibling = newest});
    builder->nodes.items[parent].first_child = child;
    return child;
}

static void visit(tree_builder *builder, uint32_t index)
{
    call_node *node = &builder->nodes.items[index];
    if (node->last_trace != builder->trace) {
        node->last_trace = builder->trace;
        node->visits = 0;
        node->weight += builder->weight;
    }
    node->visit_weight += (double)builder->weight;
    if (++node->visits > node->most_visits)
        node->most_visits = node->visits;
}

static uint32_t take_step(tree_builder *builder, uint32_t node, uint32_t index)
{
    const row_step *step = &builder->owner->steps.items[index];
    uint32_t recur = builder->owner->options->recur;
    const uint32_t skipped = builder->to_skip < step->length ? builder->to_skip : step->length;
    builder->to_skip -= skipped;
    if (skipped == step->length)
        return node;
    step_visit *last = &builder->owner->step_visits[index];
    if (last->trace == builder->trace &&
        (recur == LAPSE_RECUR_FLAT_C || (recur == LAPSE_RECUR_FLAT && !step->from_c))) {
        visit(builder, last->node);
        return last->node;
    }
    for (uint32_t i = skipped; i < step->length; i++) {
        node = child_for(builder, node, step->labels[builder->inverted ? step->length - 1 - i : i]);
        builder->first_node = builder->first_node ? builder->first_node : node;
        visit(builder, node);
    }
    *last = (step_visit){builder->trace, node};
    return node;
}

static void add_trace(tree_builder *builder, const stack_trace *trace)
{
    /* The callers of native code start at the line that is charged, and not deep inside a library. */
    const bool is_native = builder->inverted && labels_shows_c(builder->owner, trace) &&
                           !stacks_has_hosted(builder->owner, trace->stack);
    builder->to_skip = is_native ? charges_for(builder->owner, trace->stack, trace->cause).depth : 0;
    builder->first_node = 0;
    index_span path = labels_path(builder->owner, trace, !builder->inverted);
    builder->trace = ++builder->owner->traces_visited;
    builder->weight = trace->weight;
    uint32_t node = 0;
    visit(builder, node);
    for (size_t i = 0; i < path.count; i++)
        node = take_step(builder, node, path.items[builder->inverted ? path.count - 1 - i : i]);
    builder->nodes.items[builder->inverted ? builder->first_node : node].overhead += trace->weight;
}

call_tree call_tree_build(report *self, bool inverted)
{
    tree_builder builder = {.owner = self, .inverted = inverted};
    if (!self->step_visits)
        self->step_visits = arena_zeroed(&self->memory, self->steps.count, sizeof(step_visit));
    ARRAY_APPEND(&self->memory, builder.nodes, (call_node){0});
    for (size_t i = 0; i < self->traces.count; i++)
        add_trace(&builder, &self->traces.items[i]);
    word_index_release(&builder.older_children);
    return builder.nodes;
}
