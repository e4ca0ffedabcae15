/* Frames that have no machine code of their own: those of generated code that is known only by name, and
 * those that stand in for a stack. One thread at a time may call these. */
#ifndef LAPSE_READERS_LABELS_H
#define LAPSE_READERS_LABELS_H

#include "runtime/api/lapse.h"

#define LABEL_EXITING "(exiting)"
#define LABEL_IO_THREAD "(io_uring thread)"
#define LABEL_REFUSED "(tracing refused)"

typedef struct {
    lapse_function function;
    uint32_t line;
} label_place;

/* The same place always gives the same entry. If memory runs out, these give a gap. */
lapse_entry label_shared(label_place place);
lapse_entry label_entry(const char *name);

/* A label that no other caller gets, and that can therefore be renamed until it is looked up. */
lapse_entry label_new(label_place place);
void label_rename(lapse_entry label, label_place place);

#endif
