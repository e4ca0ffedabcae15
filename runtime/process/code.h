/* The registry of machine code. A record stands for one object that a JIT generated, one image that is or was
 * loaded in our process, or one file that other processes have mapped. Samples refer to it by its id.
 *
 * Each piece of code has its own addresses. For code in our process they are where it is loaded. For the file
 * of another process they are those that the file gives, wherever a process has mapped it. */
#ifndef LAPSE_PROCESS_CODE_H
#define LAPSE_PROCESS_CODE_H

#include "runtime/process/describe.h"
#include "runtime/support/file-layout.h"
#include "runtime/support/system.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A range of the code's addresses, and where their bytes are in our memory. */
typedef struct {
    address_range range;
    const uint8_t *bytes;
} code_bytes;

typedef struct code_record {
    lapse_code id;
    code_description description;
    uintptr_t unwind_index;        /* an image's .eh_frame_hdr or its entry for .pdata, or zero */
    address_range unwind_entries;  /* .eh_frame, which is searched if there is no index */
    code_bytes resident;           /* unwind data that can be read directly while LOCK_CODE is held */
    struct file_rules *file_rules; /* of an image: unwind data that is not loaded, once it was needed */

    const file_layout
        *layout; /* null unless the code is read from the file's bytes in `description.object` */

    /* Of an image in our process. These never change. */
    address_range extent;
    uint64_t fingerprint;   /* as images_fingerprint gave it; zero if it cannot be unloaded */
    uintptr_t thread_start; /* on Windows, the function that is the root of every stack */
    struct code_record *next_image;

    /* Of generated code. Being registered counts as a reference. */
    size_t references;
    bool registered, has_cached_rules;
} code_record;

enum { CODE_PAGE_BITS = 16, CODE_PAGE_SIZE = 1 << CODE_PAGE_BITS };

/* Pages never move, so that a signal handler can find an image's record by its id. */
extern code_record **code_pages[CODE_PAGE_SIZE];

/* An address in each of the libraries that walks met last, or zero. Only those that can be unloaded count. */
enum { CODE_RECENT_LIBRARIES = 4 };
extern _Atomic uintptr_t code_recent_libraries[CODE_RECENT_LIBRARIES];

/* Null for code that is forgotten. Without LOCK_CODE, only for the id of an image. */
static inline code_record *code_record_of(lapse_code code)
{
    code_record **page = code_pages[code >> CODE_PAGE_BITS];
    return page ? page[code % CODE_PAGE_SIZE] : NULL;
}

/* Whether the owner of such an entry is a lapse_code. */
static inline bool entry_kind_has_code(unsigned kind)
{
    return kind == LAPSE_ENTRY_PC || kind == LAPSE_ENTRY_RETURN;
}

/* Adds the images that were loaded at start-up. It calls the loader, so hold no lock. */
void code_prepare(void);
/* `function` is that of code_description. */
lapse_status code_register(const lapse_object *object, lapse_function function, lapse_code *code);
/* For code that another process has generated. The object ends with a copy of its unwind data, whose
 * addresses are given. Returns a reference, for code_release, or null. */
code_record *code_add_foreign(const lapse_object *object, address_range unwind_data,
                              const code_language *language);
/* Ends the registration, and calls `forget_rules` on each range of instructions for which rules may be
 * cached. Every stack that refers to the code must be in the store already. False if it was
 * not registered. */
bool code_withdraw(lapse_code code, void (*forget_rules)(uintptr_t low, uintptr_t high));

/* These count references, with LOCK_CODE held. They ignore an id that is forgotten already. */
void code_retain(lapse_code code);
void code_let_go(lapse_code code);

/* Makes a record read its code from the file in `description.object`. The layout must last as long as the
 * record. */
void code_use_file(code_record *code, const file_layout *layout);
/* Reads instructions or unwind data. False if they are not there. The caller holds LOCK_CODE. */
bool code_read(const code_record *code, uintptr_t address, void *into, size_t size);

/* These need LOCK_CODE. They do not call malloc, since a thread that crashed in it may be calling them.
 * The first two look at what is in our own process now. */
code_record *code_find(uintptr_t address);
code_record *code_image_at(uintptr_t address);
/* The image that had this fingerprint, loaded or not, or null if it was never seen. */
code_record *code_find_image(uint64_t fingerprint);
/* Keeps a copy of the record, its path and its head for good. Null if memory ran out. */
code_record *code_add_image(const code_record *image);
/* For a new record of either kind. False if memory or ids ran out. */
bool code_give_id(code_record *record);

#endif
