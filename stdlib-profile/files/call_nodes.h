/* Stacks given as the nodes of a tree of calls, which is how the JSON formats are read. */
#ifndef LAPSE_PROFILE_FILES_CALL_NODES_H
#define LAPSE_PROFILE_FILES_CALL_NODES_H

#include "stdlib-profile/files/reading.h"

typedef struct {
    uint32_t parent; /* NO_INDEX at a root */
    uint32_t frame;  /* an index into `locations` */
    uint32_t stack;  /* NO_INDEX until it has been made */
} call_node;

/* A zeroed one with its `file` set is empty. */
typedef struct {
    reading *file;
    ARRAY_OF(call_node) all;
    word_index by_parent_and_frame;
    ARRAY_OF(uint32_t) locations; /* for each frame; NO_INDEX for one that stacks leave out */
    uint64_t steps;               /* taken towards the roots so far */
} call_nodes;

uint32_t call_nodes_add(call_nodes *self, uint32_t parent, uint32_t frame);
/* As call_nodes_add, but it gives the same node for the same arguments. */
uint32_t call_nodes_child(call_nodes *self, uint32_t parent, uint32_t frame);
/* The index of a node's stack in the profile. NO_INDEX stands for no stack. */
uint32_t call_nodes_stack(call_nodes *self, uint32_t node);

#endif
