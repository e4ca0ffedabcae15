#include "runtime/vm/layout.h"

#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"

static const Layout reference_cell = {.size = sizeof(Value), .alignment = sizeof(Value), .scanned = true};
static const Layout empty_cell = {.alignment = 1, .in_place = true, .first_reference = -1};

static uint32_t aligned(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static bool may_be_in_place(const Type *type)
{
    const Family *family = type->family;
    return family->form >= FORM_SIGNED ||
           (family->form == FORM_STRUCT && family->assigned_count == family->field_count);
}

const Layout *cell_layout(Type *type)
{
    if (!type->concrete)
        return type_singleton_value(type) ? &empty_cell : &reference_cell;
    if (!may_be_in_place(type))
        return &reference_cell;
    const Layout *layout = layout_of(type);
    return layout->in_place ? layout : &reference_cell;
}

static void place_fields(Layout *layout)
{
    for (uint32_t i = 0; i < layout->count; i++) {
        const Layout *cell = cell_layout(layout->fields[i].type);
        uint32_t offset = aligned(layout->size, cell->alignment);
        layout->fields[i].offset = offset;
        layout->size = offset + cell->size;
        layout->scanned |= cell->scanned;
        if (cell->alignment > layout->alignment)
            layout->alignment = cell->alignment;
        if (layout->first_reference < 0 && cell->first_reference >= 0)
            layout->first_reference = (int32_t)offset + cell->first_reference;
    }
    layout->size = aligned(layout->size, layout->alignment);
}

static Value new_only_value(Type *type)
{
    if (type == type_nothing)
        return value_nothing;
    Object *object = HEAP_NEW(Object);
    object->type = type;
    return object;
}

static Layout *begin_layout(Type *type)
{
    uint32_t count = type_field_count(type);
    Layout *layout = heap_allocate(sizeof *layout + count * sizeof(Field));
    const Family *family = type->family;
    layout->count = count;
    layout->size = family->width;
    layout->alignment = family->width ? family->width : 1;
    layout->scanned = family->form == FORM_POINTER;
    layout->first_reference = -1;
    layout->in_place = may_be_in_place(type);
    for (uint32_t i = 0; i < count; i++) {
        Type *field = layout->fields[i].type = type_field(type, i);
        /* The nodes of a tree are boxed in their parents, so they had best stay boxed and be shared. */
        if (field != type_any && subtype(type, field))
            layout->in_place = false;
    }
    return layout;
}

typedef struct {
    Type *type;
    Layout *layout;
} Job;

static void finish_layout(void *data)
{
    const Job *job = data;
    place_fields(job->layout);
    if (job->layout->size > LAYOUT_IN_PLACE_LIMIT)
        job->layout->in_place = false;
    if (job->layout->in_place && !job->layout->size)
        job->layout->only_value = new_only_value(job->type);
    job->type->layout = job->layout;
}

const Layout *layout_compute(Type *concrete)
{
    if (!concrete->family->complete)
        error_raise_message("ErrorException", "the type %s is used before its definition ends",
                            concrete->family->name->name);
    runtime_lock();
    const Layout *layout = concrete->layout;
    if (!layout && concrete->layout_begun) {
        /* The type contains itself. */
        concrete->layout_begun->in_place = false;
        layout = concrete->layout_begun;
    } else if (!layout) {
        Job job = {concrete, begin_layout(concrete)};
        concrete->layout_begun = job.layout;
        Thrown *thrown = error_catch(finish_layout, &job);
        concrete->layout_begun = NULL;
        if (thrown)
            error_reraise(thrown);
        layout = job.layout;
    }
    runtime_unlock();
    return layout;
}

Value type_only_value(Type *type)
{
    return type->concrete ? cell_layout(type)->only_value : type_singleton_value(type);
}
