/* Gives each label the shortest name that tells its function from the others of its file. */
#include "stdlib-profile/report/report.h"
#include "stdlib-profile/report/short_names.h"

#include <string.h>

/* Beyond this many columns a number tells functions apart better than more of their names. */
enum { WIDEST_TELLING_NAME = 56 };

typedef ARRAY_OF(uint32_t) label_list;

static bool try_detail(report *self, label_list alike, name_detail detail)
{
    interner names = {0};
    for (size_t i = 0; i < alike.count; i++) {
        row_label *label = &self->labels.items[alike.items[i]];
        label->name = short_name(&self->memory, label->function, detail);
        if (page_columns(label->name) > WIDEST_TELLING_NAME ||
            interner_add(&self->memory, &names, label->name, strlen(label->name)) != i)
            return false;
    }
    return true;
}

static void tell_apart(report *self, label_list alike)
{
    for (name_detail detail = NAME_WITH_PARAMETERS; detail <= NAME_WHOLE; detail++)
        if (try_detail(self, alike, detail))
            return;
    for (size_t i = 0; i < alike.count; i++) {
        row_label *label = &self->labels.items[alike.items[i]];
        label->name = page_format(&self->out, "%s #%zu", label->plain_name, i + 1);
    }
}

/* A function that has no name is known by its binary. */
static const char *callee_name_of(report *self, const row_label *label)
{
    if (label->is_note)
        return label->function;
    return interner_string(&self->memory, &self->plain_names,
                           label->is_nameless ? places_base_name(label->file)
                                              : short_name_as_called(&self->memory, label->plain_name));
}

static void find_namesakes(report *self, row_label *const *order)
{
    word_index firsts[2] = {0}; /* of hosted functions, and of C functions */
    for (size_t i = 0; i < self->labels.count; i++) {
        row_label *label = order[i];
        word_index *known = &firsts[label->from_c];
        if (!label->whole_function && !label->is_note)
            continue;
        label->callee_name = callee_name_of(self, label);
        if (word_index_find(known, (uintptr_t)label->callee_name) == NO_INDEX)
            word_index_put(&self->memory, known, (uintptr_t)label->callee_name,
                           (uint32_t)(label - self->labels.items));
        label->namesake = word_index_find(known, (uintptr_t)label->callee_name);
    }
}

/* The many instances of a standard library's generic function share one name. */
void row_names_give(report *self, row_label *const *order)
{
    interner keys = {0};
    ARRAY_OF(label_list) groups = {0};
    find_namesakes(self, order);
    for (size_t i = 0; i < self->labels.count; i++) {
        row_label *label = order[i];
        label->name = self->options->combine == LAPSE_COMBINE_NONE ? label->function : label->plain_name;
        if (!label->whole_function || label->author >= AUTHOR_SYSTEM ||
            self->options->combine == LAPSE_COMBINE_NONE)
            continue;
        const uintptr_t key[] = {(uintptr_t)label->plain_name, (uintptr_t)label->file, label->from_c};
        const uint32_t group = interner_add(&self->memory, &keys, key, sizeof key);
        if (group >= groups.count)
            ARRAY_APPEND(&self->memory, groups, (label_list){0});
        ARRAY_APPEND(&self->memory, groups.items[group], (uint32_t)(label - self->labels.items));
    }
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].count > 1)
            tell_apart(self, groups.items[i]);
    for (row_label *label = self->labels.items; label < self->labels.items + self->labels.count; label++)
        if (!label->is_note && !label->whole_function)
            label->name = self->labels.items[label->whole].name;
}
