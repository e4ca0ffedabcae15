/* Indexing, array literals, comprehensions and generators. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

static Node *checked_element(const Context *context, Node *element)
{
    if (node_is_keyword(element))
        context_fail(context, element, "an assignment is not allowed between square brackets");
    return element;
}

Node *index_parts(Context *context, NodeList *block, const Node *node, NodeList *indices)
{
    Node *collection = node->children[0];
    bool uses_end = node->flags & NODE_USES_END;
    if (uses_end && collection->kind != NODE_NAME)
        collection = block_hold(block, collection);
    for (uint32_t i = 1; i < node->count; i++) {
        Node *index = checked_element(context, node->children[i]);
        if (uses_end && index->kind == NODE_SPLAT)
            context_refuse(context, index, "`begin` or `end` in an index that has a `...`");
        Node *dimension = node->count == 2 ? build_absent() : build_constant(box_int(i));
        nodes_push(indices, uses_end ? NODE(NODE_INDEXING, index, collection, dimension) : index);
    }
    return collection;
}

Node *rewrite_index(Context *context, const Node *node)
{
    NodeList block = {0}, arguments = {0};
    nodes_push(&arguments, build_absent());
    Node *collection = index_parts(context, &block, node, &arguments);
    arguments.items[0] = collection;
    return block_finish(&block, build_call(build_base(node->flags & NODE_VIEWS ? "maybe_view" : "getindex"),
                                           arguments.items, arguments.count));
}

Node *rewrite_end(Context *context, const Node *node)
{
    const Node *indexing = context->indexing;
    if (!indexing)
        context_fail(context, node, "`begin` and `end` are values only in an index");
    Node *function = build_base(node->kind == NODE_LAST_INDEX ? "lastindex" : "firstindex");
    return build_call(function, indexing->children + 1, indexing->children[2]->kind == NODE_ABSENT ? 1 : 2);
}

/* ---- Literals ---- */

static void add_elements(const Context *context, NodeList *arguments, const Node *vector)
{
    for (uint32_t i = 0; i < vector->count; i++)
        nodes_push(arguments, checked_element(context, vector->children[i]));
}

static Node *row_lengths(const Context *context, const Node *matrix)
{
    NodeList lengths = {0};
    for (uint32_t i = 0; i < matrix->count; i++) {
        const Node *row = matrix->children[i];
        for (uint32_t k = 0; k < row->count; k++)
            if (row->children[k]->kind == NODE_SPLAT)
                context_refuse(context, row->children[k], "`...` in a matrix of several rows and columns");
        nodes_push(&lengths, build_constant(box_int(row->count)));
    }
    return build_tuple(&lengths);
}

/* `arguments` has the element type, if one was written. */
static Node *rewrite_matrix(const Context *context, const Node *matrix, NodeList *arguments)
{
    bool typed = arguments->count > 0, is_column = true;
    for (uint32_t i = 0; i < matrix->count; i++)
        is_column &= matrix->children[i]->count == 1;
    const char *function = is_column ? "vcat" : matrix->count == 1 ? "hcat" : "hvcat";
    if (!is_column && matrix->count > 1)
        nodes_push(arguments, row_lengths(context, matrix));
    for (uint32_t i = 0; i < matrix->count; i++)
        add_elements(context, arguments, matrix->children[i]);
    return build_call(build_base(string_format("%s%s", typed ? "typed_" : "", function)->bytes),
                      arguments->items, arguments->count);
}

Node *rewrite_array(Context *context, const Node *node)
{
    NodeList arguments = {0};
    if (node->kind == NODE_TYPED_ARRAY) {
        nodes_push(&arguments, node->children[0]);
        node = node->children[1];
    }
    if (node->kind == NODE_MATRIX)
        return rewrite_matrix(context, node, &arguments);
    add_elements(context, &arguments, node);
    return build_call(build_base(node->kind == NODE_VECTOR ? "vect" : "collect"), arguments.items,
                      arguments.count);
}

/* ---- Generators ---- */

static Node *build_generator(const Context *context, const Node *ranges, Node *element)
{
    NodeList targets = {0}, collections = {0};
    const Node *filter = node_last(ranges)->kind == NODE_FILTER ? node_last(ranges) : NULL;
    for (uint32_t i = 0; i < ranges->count - (filter != NULL); i++) {
        nodes_push(&targets, ranges->children[i]->children[0]);
        nodes_push(&collections, ranges->children[i]->children[1]);
    }
    bool single = targets.count == 1;
    Node *parameters = NODE(NODE_TUPLE, single ? targets.items[0] : node_from_list(NODE_TUPLE, &targets));
    Node *collection = single ? collections.items[0]
                              : build_call(build_base("product"), collections.items, collections.count);
    if (filter)
        collection = CALL_BASE("Filter", build_lambda(context, parameters, filter->children[0]), collection);
    /* The library can tell the type of an empty sum only if it knows that the function changes nothing. */
    bool unchanged = single && element->kind == NODE_NAME && targets.items[0]->kind == NODE_NAME &&
                     element->value == targets.items[0]->value;
    return CALL_BASE("Generator",
                     unchanged ? build_base("identity") : build_lambda(context, parameters, element),
                     collection);
}

Node *rewrite_generator(Context *context, const Node *node)
{
    if (node_escapes(node, NODE_RETURN))
        context_fail(context, node, "`return` is not allowed in a comprehension or a generator");
    Node *generator = build_generator(context, node_last(node), node->children[0]);
    for (uint32_t i = node->count - 2; i > 0; i--)
        generator = CALL_BASE("Flatten", build_generator(context, node->children[i], generator));
    return generator;
}
