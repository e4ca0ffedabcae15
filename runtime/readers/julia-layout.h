/* Where a Julia keeps what the reader needs. The offsets differ from version to version, so they are taken
 * from the debug data of its libjulia-internal. */
#ifndef LAPSE_READERS_JULIA_LAYOUT_H
#define LAPSE_READERS_JULIA_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* The name here, the C type in Julia, and its member. With no member, it is the size of the whole type. */
#define JULIA_TASK_MEMBERS(X)                                                                                \
    X(THREAD_CURRENT_TASK, "_jl_tls_states_t", "current_task")                                               \
    X(THREAD_ROOT_TASK, "_jl_tls_states_t", "root_task")                                                     \
    X(THREAD_LIVE_TASKS, "_jl_tls_states_t", "live_tasks")                                                   \
    X(THREAD_HANDLE, "_jl_tls_states_t", "system_id")                                                        \
    X(LIST_LENGTH, "small_arraylist_t", "len")                                                               \
    X(LIST_ITEMS, "small_arraylist_t", "items")                                                              \
    X(TASK, "_jl_task_t", NULL)                                                                              \
    X(TASK_QUEUE, "_jl_task_t", "queue")                                                                     \
    X(TASK_WAITERS, "_jl_task_t", "donenotify")                                                              \
    X(TASK_START, "_jl_task_t", "start")                                                                     \
    X(TASK_STATE, "_jl_task_t", "_state")                                                                    \
    X(TASK_CONTEXT, "_jl_task_t", "ctx")                                                                     \
    X(TASK_STACK, "_jl_task_t", "stkbuf")                                                                    \
    X(TASK_STACK_SIZE, "_jl_task_t", "bufsz")
#define JULIA_INTERPRETER_MEMBERS(X)                                                                         \
    X(STATE, "interpreter_state", NULL)                                                                      \
    X(STATE_CODE, "interpreter_state", "src")                                                                \
    X(STATE_INSTANCE, "interpreter_state", "mi")                                                             \
    X(STATE_POSITION, "interpreter_state", "ip")                                                             \
    X(INSTANCE_METHOD, "_jl_method_instance_t", "def")                                                       \
    X(METHOD_NAME, "_jl_method_t", "name")                                                                   \
    X(METHOD_FILE, "_jl_method_t", "file")                                                                   \
    X(SYMBOL, "_jl_sym_t", NULL)
/* From 1.12, lines are packed into a string. */
#define JULIA_PACKED_LINE_MEMBERS(X)                                                                         \
    X(CODE_DEBUG_INFO, "_jl_code_info_t", "debuginfo")                                                       \
    X(DEBUG_INFO_OWNER, "_jl_debuginfo_t", "def")                                                            \
    X(DEBUG_INFO_INLINED, "_jl_debuginfo_t", "edges")                                                        \
    X(DEBUG_INFO_LINES, "_jl_debuginfo_t", "codelocs")
/* Before that, they are in two arrays. */
#define JULIA_LINE_TABLE_MEMBERS(X)                                                                          \
    X(CODE_ROWS, "_jl_code_info_t", "codelocs")                                                              \
    X(CODE_LINE_TABLE, "_jl_code_info_t", "linetable")                                                       \
    X(ROW_FILE, "_jl_line_info_node_t", "file")                                                              \
    X(ROW_LINE, "_jl_line_info_node_t", "line")                                                              \
    X(ROW_INLINED_AT, "_jl_line_info_node_t", "inlined_at")
#define JULIA_MEMBERS(X)                                                                                     \
    JULIA_TASK_MEMBERS(X)                                                                                    \
    JULIA_INTERPRETER_MEMBERS(X)                                                                             \
    JULIA_PACKED_LINE_MEMBERS(X)                                                                             \
    JULIA_LINE_TABLE_MEMBERS(X)                                                                              \
    X(ARRAY_LENGTH, "jl_array_t", "length")                                                                  \
    X(ARRAY_SIZES, "jl_array_t", "dimsize")

#define JULIA_MEMBER_NAME(name, type, member) JULIA_##name,
typedef enum { JULIA_MEMBERS(JULIA_MEMBER_NAME) JULIA_MEMBER_COUNT } julia_member;

typedef struct {
    uint32_t offset[JULIA_MEMBER_COUNT], size[JULIA_MEMBER_COUNT];
    bool is_known[JULIA_MEMBER_COUNT];
    bool has_tasks, has_packed_lines, has_line_tables;
} julia_layout;

/* What is not found stays unknown. */
void julia_layout_read(julia_layout *layout, int descriptor);

#endif
