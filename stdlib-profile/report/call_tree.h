/* A group's stacks merged into a tree, with recursion folded as the options say. */
#ifndef LAPSE_PROFILE_REPORT_CALL_TREE_H
#define LAPSE_PROFILE_REPORT_CALL_TREE_H

#include "stdlib-profile/report/report.h"

typedef struct {
    uint32_t label;
    uint32_t first_child, next_sibling; /* zero for none, since the root is nobody's child */
    uint32_t last_trace;                /* the number, from 1, of the last trace that was counted here */
    uint32_t visits, most_visits;       /* by that trace, and by any one */
    uint64_t weight;                    /* counts each trace once, so no child outweighs its parent */
    uint64_t overhead;                  /* of the traces that end here */
    double visit_weight;                /* counts each visit */
} call_node;

/* The root is item 0. */
typedef ARRAY_OF(call_node) call_tree;

/* An inverted tree has the innermost frames at its top. The caller releases the items. */
call_tree call_tree_build(report *self, bool inverted);

#endif
