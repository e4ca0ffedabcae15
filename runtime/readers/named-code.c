#include "runtime/readers/named-code.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Each label takes about 300 bytes, which are never freed. Past the limit, a name that comes late is lost. */
enum { MOST_OWN_LABELS = 200000 };

/* An address that has been sampled, with the label that all those samples have. */
typedef struct {
    address_range range;
    lapse_entry label;
    uint64_t first_ns, last_ns;
    uint64_t unnamed_samples;
    uint64_t named_after; /* this many entries had been made */
    bool is_named;
    bool is_closed; /* to new samples: its code has gone, or a report may have looked up its earlier name */
} sampled_place;

static label_place no_place(void)
{
    label_place place = {0};
    lapse_function_register("(generated code)", "", true, &place.function);
    return place;
}

static void *find(void *const *tree, address_range range)
{
    void **found = tfind(&range, tree, range_compare);
    return found ? *found : NULL;
}

static label_place place_in(const named_function *function, uintptr_t address)
{
    size_t count = 0;
    while (count < function->row_count && function->rows[count].offset <= address - function->range.low)
        count++;
    return jit_names_place(function->name, function->rows, count);
}

/* Samples from before the function came keep the name that they have. If the label also has samples from
 * after that, neither name is true of all of them. Without times, the last of the lines that are read
 * together counts. */
static void settle(named_code *self, sampled_place *place, const named_function *function)
{
    if (function->time_ns ? place->first_ns >= function->time_ns
                          : !place->is_named || place->named_after == self->entries) {
        label_rename(place->label, place_in(function, place->range.low));
        self->unnamed_samples -= place->unnamed_samples;
        place->unnamed_samples = 0;
        place->is_named = true;
        place->named_after = self->entries;
    } else if (function->time_ns && place->last_ns >= function->time_ns) {
        label_rename(place->label, no_place());
    }
}

static void settle_all(named_code *self, address_range range, const named_function *function)
{
    sampled_place *place = range.low < range.high ? find(&self->places, range) : NULL;
    if (!place)
        return;
    settle(self, place, function);
    place->is_closed = true;
    settle_all(self, (address_range){range.low, place->range.low}, function);
    settle_all(self, (address_range){place->range.high, range.high}, function);
}

/* Takes the function, which is one allocation. */
static void insert(named_code *self, named_function *function)
{
    named_function **found;
    while ((found = tsearch(function, &self->functions, range_compare)) && *found != function) {
        named_function *earlier = *found;
        tdelete(earlier, &self->functions, range_compare);
        free(earlier);
    }
    if (found)
        settle_all(self, function->range, function);
    else
        free(function);
}

void named_code_add(named_code *self, const named_function *function)
{
    const size_t rows_size = function->row_count * sizeof(named_row), name_size = strlen(function->name) + 1;
    named_function *copy = function->range.low < function->range.high && *function->name
                               ? malloc(sizeof *copy + rows_size + name_size)
                               : NULL;
    if (!copy)
        return;
    *copy = *function;
    copy->rows = rows_size ? memcpy(copy + 1, function->rows, rows_size) : NULL;
    copy->name = memcpy((char *)(copy + 1) + rows_size, function->name, name_size);
    insert(self, copy);
}

void named_code_move(named_code *self, uintptr_t from, uintptr_t to, uint64_t time_ns)
{
    named_function *function = find(&self->functions, (address_range){from, from + 1});
    const uintptr_t end = function ? to + (function->range.high - function->range.low) : 0;
    if (!function || function->range.low != from || end <= to)
        return;
    tdelete(function, &self->functions, range_compare);
    function->range = (address_range){to, end};
    function->time_ns = time_ns;
    insert(self, function);
}

static sampled_place *add_place(named_code *self, address_range range, label_place name, uint64_t now_ns)
{
    static size_t count;
    sampled_place *place = count < MOST_OWN_LABELS ? malloc(sizeof *place) : NULL;
    if (!place)
        return NULL;
    *place = (sampled_place){range, label_new(name), now_ns, now_ns, 0, 0, false, false};
    count++;
    if (tsearch(place, &self->places, range_compare))
        return place;
    free(place);
    return NULL;
}

/* A file without times is taken to be up to date wherever it has a name. */
lapse_entry named_code_entry(named_code *self, uintptr_t address, uint64_t now_ns, bool is_innermost)
{
    const address_range range = {address, address + 1};
    self->entries++;
    if (address == UINTPTR_MAX)
        return label_shared(no_place());
    sampled_place *place = find(&self->places, range);
    if (place && place->is_closed) {
        tdelete(place, &self->places, range_compare);
        free(place);
        place = NULL;
    }
    if (!place) {
        const named_function *function = find(&self->functions, range);
        const label_place name = function ? place_in(function, address) : no_place();
        place = !function || function->time_ns ? add_place(self, range, name, now_ns) : NULL;
        if (!place)
            return label_shared(name);
        place->is_named = function;
    }
    place->last_ns = now_ns;
    place->unnamed_samples += is_innermost && !place->is_named;
    self->unnamed_samples += is_innermost && !place->is_named;
    return place->label;
}

void named_code_free(named_code *self)
{
    tdestroy(self->functions, free);
    tdestroy(self->places, free);
    *self = (named_code){0};
}
