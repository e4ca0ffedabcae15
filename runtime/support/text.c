#include "runtime/support/text.h"
#include "runtime/support/hash.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"

#include <stdlib.h>

/* A text is filed under its hash. If another text has that number, it takes the next free one. */
typedef struct {
    uint64_t number;
    const char *text;
} filed_text;

static const char *intern(const char *text)
{
    static table texts = TABLE_OF(filed_text, sizeof(uint64_t));
    uint64_t number = 1;
    for (const char *at = text; *at; at++)
        number = hash_add(number, (unsigned char)*at);
    for (uint32_t position; (position = table_find(&texts, &number)) != TABLE_NONE; number++) {
        const char *known = ((const filed_text *)texts.items)[position].text;
        if (strcmp(known, text) == 0)
            return known;
    }
    char *copy = strdup(text);
    if (copy && table_append(&texts, &(filed_text){number, copy}) != TABLE_NONE)
        return copy;
    free(copy);
    return NULL;
}

const char *text_intern(const char *text)
{
    lock_take(LOCK_NAMES);
    const char *interned = intern(text);
    lock_drop(LOCK_NAMES);
    return interned;
}
