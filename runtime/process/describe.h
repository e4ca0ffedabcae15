/* Describes the code and the interpreted functions that a recorded stack refers to by their ids. */
#ifndef LAPSE_PROCESS_DESCRIBE_H
#define LAPSE_PROCESS_DESCRIBE_H

#include "runtime/api/lapse.h"

typedef struct {
    const char *name, *file; /* last as long as the process */
    bool library;
} function_description;

/* False for an id that was never given out. */
bool function_describe(lapse_function function, function_description *description);

/* A frame of a language that is read from outside. */
typedef struct {
    const char *function, *file;
    uint32_t line;
    /* Where the function starts. The line is zero if that is unknown, or if the frame was inlined. */
    const char *start_file;
    uint32_t start_line;
    bool library;
    bool encloses; /* it is a function, and not a part of one such as a macro's expansion */
} language_frame;

/* Says what such a language's code is called. The strings that it gives last as long as the process. */
typedef struct {
    /* Null for a symbol that is no function of the language's, and so counts as C. */
    const char *(*function_of_symbol)(const char *symbol);
    /* Takes a frame as debug data has it, corrects it, and fills in the rest. `enclosing` is the nearest
     * function into which it was inlined, or null. */
    void (*tidy)(language_frame *frame, const char *enclosing);
} code_language;

/* The size of an image's `head`: less than a page, and enough to hold the build id where linkers put it. */
enum { CODE_HEAD_SIZE = 2048 };

typedef struct {
    bool generated;
    /* Of generated code, its object file. Of an image, its file's bytes if they are in memory already: those
     * of the vDSO, or of another process's file. Otherwise they are null, and `path` is to be opened. */
    lapse_object object;
    const char *path; /* of an image */
    uintptr_t bias;   /* of an image: an entry's address less this is the file's own address */
    const char *head; /* an image's first bytes, or null; they show whether `path` is still the same file */
    /* Not zero for generated code that has no object file. `object` then holds its rows and one section. */
    lapse_function function;
    const code_language *language; /* null for C, and for code that is named as our own JIT's is */
    bool is_runtimes;              /* its C functions are part of a language's runtime */
} code_description;

/* The description stays valid until the matching release. False once the code is forgotten: it was
 * unregistered and no sample or snapshot refers to it. Loaded images are never forgotten. */
bool code_acquire(lapse_code code, code_description *description);
void code_release(lapse_code code);

/* For code that has a `function`. */
const lapse_code_row *code_row_at(const code_description *description, uintptr_t address);

/* The code that is at an address now, or zero. */
lapse_code code_at(uintptr_t address);

#endif
