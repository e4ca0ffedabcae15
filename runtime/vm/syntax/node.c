#include "runtime/vm/syntax/node.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

Node *node_new(NodeKind kind, Node *const *children, uint32_t count)
{
    Node *node = heap_allocate(sizeof(Node) + count * sizeof(Node *));
    node->kind = kind;
    node->count = count;
    for (uint32_t i = 0; children && i < count; i++)
        node->children[i] = children[i];
    return node;
}

Node *node_of(NodeKind kind, Node *const *children)
{
    uint32_t count = 0;
    while (children[count])
        count++;
    return node_new(kind, children, count);
}

Node *node_leaf(NodeKind kind, void *value)
{
    Node *node = node_new(kind, NULL, 0);
    node->value = value;
    return node;
}

Node *node_copy(const Node *node)
{
    return heap_copy(node, sizeof(Node) + node->count * sizeof(Node *));
}

void nodes_push(NodeList *list, Node *node)
{
    LIST_PUSH(list, node);
}

void nodes_append(NodeList *list, Node *const *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        nodes_push(list, nodes[i]);
}

bool node_is_name(const Node *node, const char *name)
{
    return node->kind == NODE_NAME && node->name->name[0] == name[0] && strcmp(node->name->name, name) == 0;
}

bool node_is_dotted_name(const Node *node)
{
    return node->kind == NODE_NAME && node->name->name[0] == '.';
}

bool node_is_constant(const Node *node, const Type *type)
{
    return node->kind == NODE_CONSTANT && type_of(node->value) == type;
}

bool node_is_infix(const Node *node, const char *operator_name)
{
    return node->kind == NODE_CALL && (node->flags & NODE_OPERATOR) && node->count == 3 &&
           node_is_name(node->children[0], operator_name);
}

bool node_is_signature(const Node *node)
{
    while (node->kind == NODE_WHERE)
        node = node->children[0];
    if (node->kind == NODE_ANNOTATION && node->count == 2)
        node = node->children[0];
    return node->kind == NODE_CALL;
}

bool node_has_child(const Node *node, NodeKind kind)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i]->kind == kind)
            return true;
    return false;
}

bool node_mentions(const Node *node, const Symbol *name)
{
    thread_check_stack();
    if (node->kind == NODE_NAME)
        return node->name == name;
    for (uint32_t i = 0; i < node->count; i++)
        if (node_mentions(node->children[i], name))
            return true;
    return false;
}
