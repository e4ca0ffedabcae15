#include "runtime/readers/labels.h"
#include "runtime/process/code.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"

/* A label is registered as a function of one byte, at an address where no process can have code. */
#define FIRST_LABEL_ADDRESS (UINT64_C(1) << 60)

typedef struct {
    label_place place;
    lapse_entry entry;
} shared_label;

static const lapse_entry NO_LABEL = {.kind = LAPSE_ENTRY_GAP};

lapse_entry label_new(label_place place)
{
    static uintptr_t next_address = FIRST_LABEL_ADDRESS;
    lapse_entry entry = {next_address++, 0, LAPSE_ENTRY_PC};
    return lapse_code_register_function(place.function, (const void *)entry.value, 1,
                                        &(lapse_code_row){.line = place.line}, 1, &entry.owner) == LAPSE_OK
               ? entry
               : NO_LABEL;
}

void label_rename(lapse_entry label, label_place place)
{
    if (!label.owner || !place.function)
        return;
    lock_take(LOCK_CODE);
    code_description *description = &code_record_of(label.owner)->description;
    description->function = place.function;
    ((lapse_code_row *)description->object.bytes)->line = place.line;
    lock_drop(LOCK_CODE);
}

lapse_entry label_shared(label_place place)
{
    static table labels = TABLE_OF(shared_label, sizeof(label_place));
    const uint32_t position = table_intern(&labels, &(shared_label){.place = place});
    if (position == TABLE_NONE)
        return NO_LABEL;
    shared_label *found = (shared_label *)labels.items + position;
    if (!found->entry.owner)
        found->entry = label_new(place);
    return found->entry;
}

lapse_entry label_entry(const char *name)
{
    label_place place = {0};
    lapse_function_register(name, "", false, &place.function);
    return label_shared(place);
}
