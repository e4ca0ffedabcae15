/* What the rest of liblapse may ask the sampler about the ids in a recorded stack. */
#ifndef LAPSE_SAMPLER_DESCRIBE_H
#define LAPSE_SAMPLER_DESCRIBE_H

#include "runtime/api/lapse.h"

typedef struct {
    const char *name, *file; /* last as long as the process */
    bool library;
} function_description;

/* False for an id that was never given out. */
bool function_describe(lapse_function function, function_description *description);

/* Less than a page, and enough to hold the build id where linkers put it. */
enum { CODE_HEAD_SIZE = 2048 };

typedef struct {
    bool generated;
    lapse_object object; /* generated code; `bytes` also holds an image that has no file (the vDSO) */
    const char *path;    /* a loaded image: its file */
    uintptr_t bias;      /* a loaded image: an address less this is an address in the file */
    const char *head;    /* a loaded image: its first bytes, or null; they tell it from a later file */
    /* Of generated code without an object file, whose `object` has its rows for bytes and one section. */
    lapse_function function;
} code_description;

/* The description stays valid until the matching release. False once the code is forgotten: it was
 * unregistered and no sample or snapshot refers to it. Loaded images are never forgotten. */
bool code_acquire(lapse_code code, code_description *description);
void code_release(lapse_code code);

/* For code that has a `function`. */
const lapse_code_row *code_row_at(const code_description *description, uintptr_t address);

/* The code that is at an address now, or zero. */
lapse_code code_at(uintptr_t address);

/* Whether a thread or task passes a selection written as for lapse_settings.threads. */
bool selection_matches(const char *selection, uint64_t thread, const char *thread_name, uint64_t task,
                       const char *task_name);

#endif
