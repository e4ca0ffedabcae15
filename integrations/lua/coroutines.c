#include "integrations/lua/coroutines.h"
#include "integrations/lua/stock.h"
#include "runtime/api/lapse_private.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

/* Open addressing, at most half full. A handler may interrupt any change, so after each store every member
 * can still be found. An outgrown table is kept for the same reason. */
typedef struct address_table {
    struct address_table *outgrown;
    size_t mask;
    _Atomic uintptr_t items[];
} address_table;

/* A host may have copied the allocator to another state, so a set is never freed, and is used again only
 * with the same `original`. Changes are made under `lock`. */
struct coroutine_set {
    lua_Alloc original;
    address_table *_Atomic table;
    _Atomic size_t count;
    pthread_mutex_t lock;
    bool is_taken;
    atomic_bool
        was_bypassed; /* another allocator took the place of ours, and may have freed members unseen */
};

static coroutine_set sets[COROUTINES_MOST_STATES];
static pthread_mutex_t sets_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- The set ---- */

static size_t home_of(const address_table *table, uintptr_t address)
{
    return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;
}

/* Where an address is, or where it would go. */
static size_t place_of(const address_table *table, uintptr_t address)
{
    size_t place = home_of(table, address);
    while (table->items[place] && table->items[place] != address)
        place = (place + 1) & table->mask;
    return place;
}

static bool make_room(coroutine_set *self)
{
    address_table *old = self->table;
    const size_t old_capacity = old ? old->mask + 1 : 0, capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    if (2 * self->count < old_capacity)
        return true;
    address_table *table = calloc(1, sizeof *table + capacity * sizeof *table->items);
    if (!table)
        return false;
    table->outgrown = old;
    table->mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++)
        if (old->items[i])
            table->items[place_of(table, old->items[i])] = old->items[i];
    self->table = table;
    return true;
}

bool coroutines_has(const coroutine_set *self, const lua_State *coroutine)
{
    const address_table *table = self->table;
    return table && table->items[place_of(table, (uintptr_t)coroutine)];
}

void coroutines_add(coroutine_set *self, lua_State *coroutine)
{
    coroutines_lock(self);
    if (!coroutines_has(self, coroutine) && make_room(self)) {
        self->table->items[place_of(self->table, (uintptr_t)coroutine)] = (uintptr_t)coroutine;
        self->count++;
    }
    coroutines_unlock(self);
}

/* Later members move back over the hole, which is emptied last. */
static void remove_member(address_table *table, uintptr_t address)
{
    size_t hole = place_of(table, address);
    for (size_t i = (hole + 1) & table->mask; table->items[i]; i = (i + 1) & table->mask)
        if (((i - home_of(table, table->items[i])) & table->mask) >= ((i - hole) & table->mask)) {
            table->items[hole] = table->items[i];
            hole = i;
        }
    table->items[hole] = 0;
}

/* A state with a copy of the allocator may be moving members on another thread, so even the search is locked.
 */
static void forget(coroutine_set *self, const lua_State *coroutine)
{
    coroutines_lock(self);
    if (coroutines_has(self, coroutine)) {
        remove_member(self->table, (uintptr_t)coroutine);
        self->count--;
    }
    coroutines_unlock(self);
}

void coroutines_lock(coroutine_set *self)
{
    pthread_mutex_lock(&self->lock);
}

void coroutines_unlock(coroutine_set *self)
{
    pthread_mutex_unlock(&self->lock);
}

/* ---- The allocator ---- */

static lua_State *coroutine_in(void *block)
{
    return (lua_State *)((char *)block + stock.coroutine_offset);
}

/* A new one is zeroed, since a handler may look at it before Lua has filled it in. */
__attribute__((noinline)) static void *allocate_coroutine(void *data, void *block, size_t old_size,
                                                          size_t size, coroutine_set *self)
{
    if (block && old_size == stock.coroutine_bytes)
        forget(self, coroutine_in(block));
    void *result = self->original(data, block, old_size, size);
    if (result && !block && old_size == LUA_TTHREAD && size == stock.coroutine_bytes)
        coroutines_add(self, coroutine_in(memset(result, 0, size)));
    return result;
}

/* Hosts keep their own data beside the allocator and read it back, so each set has a function of its own. */
#define ALLOCATOR(index)                                                                                     \
    static void *allocate_##index(void *data, void *block, size_t old_size, size_t size)                     \
    {                                                                                                        \
        return old_size == LUA_TTHREAD || old_size == stock.coroutine_bytes                                  \
                   ? allocate_coroutine(data, block, old_size, size, &sets[index])                           \
                   : sets[index].original(data, block, old_size, size);                                      \
    }
#define ALLOCATOR_NAME(index) allocate_##index,
#define TIMES_4(F, digits) F(digits##0) F(digits##1) F(digits##2) F(digits##3)
#define TIMES_8(F, digits) TIMES_4(F, digits) F(digits##4) F(digits##5) F(digits##6) F(digits##7)
#define TIMES_32(F, a, b, c, d) TIMES_8(F, a) TIMES_8(F, b) TIMES_8(F, c) TIMES_8(F, d)
#define TIMES_64(F, n) TIMES_32(F, n##0, n##1, n##2, n##3) TIMES_32(F, n##4, n##5, n##6, n##7)
#define FOR_EACH_OCTAL_INDEX(F) TIMES_64(F, 00) TIMES_64(F, 01) TIMES_64(F, 02) TIMES_64(F, 03)

FOR_EACH_OCTAL_INDEX(ALLOCATOR)

static const lua_Alloc allocators[COROUTINES_MOST_STATES] = {FOR_EACH_OCTAL_INDEX(ALLOCATOR_NAME)};

static bool is_installed(const coroutine_set *self, lua_State *state)
{
    return lua_getallocf(state, NULL) == allocators[self - sets];
}

coroutine_set *coroutines_follow(lua_State *state)
{
    void *data = NULL;
    const lua_Alloc original = lua_getallocf(state, &data);
    coroutine_set *self = NULL;
    pthread_mutex_lock(&sets_lock);
    for (size_t i = 0; i < COROUTINES_MOST_STATES && !self; i++)
        if (!sets[i].is_taken && (!sets[i].original || sets[i].original == original))
            self = &sets[i];
    if (self && !self->original)
        *self = (coroutine_set){.original = original, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (self) {
        self->is_taken = true;
        self->was_bypassed = false;
        lua_setallocf(state, allocators[self - sets], data);
    }
    pthread_mutex_unlock(&sets_lock);
    return self;
}

void coroutines_unfollow(coroutine_set *self, lua_State *state)
{
    void *data = NULL;
    lua_getallocf(state, &data);
    if (is_installed(self, state))
        lua_setallocf(state, self->original, data);
    coroutines_lock(self);
    for (size_t i = 0; self->table && i <= self->table->mask; i++)
        self->table->items[i] = 0;
    self->count = 0;
    coroutines_unlock(self);
    pthread_mutex_lock(&sets_lock);
    self->is_taken = false;
    pthread_mutex_unlock(&sets_lock);
}

/* ---- Those that run ---- */

/* Neither call does more than read the lua_State. One that is still zeroed has a null level. */
bool coroutines_is_active(lua_State *coroutine)
{
    lua_Debug record;
    return lua_status(coroutine) == LUA_OK && lua_getstack(coroutine, 0, &record) && record.i_ci;
}

static size_t add_if_active(const coroutine_set *self, uintptr_t word, lua_State **active, size_t count)
{
    lua_State *coroutine = (lua_State *)word;
    if (!word || count == COROUTINES_MOST_NESTED || !coroutines_has(self, coroutine) ||
        !coroutines_is_active(coroutine))
        return count;
    for (size_t i = 0; i < count; i++)
        if (active[i] == coroutine)
            return count;
    active[count] = coroutine;
    return count + 1;
}

/* It reads other functions' frames. */
__attribute__((no_sanitize("address"))) size_t
coroutines_list_active(coroutine_set *self, lua_State *main, const lapse_origin *origin,
                       lua_State *active[COROUTINES_MOST_NESTED])
{
    size_t count = 0;
    active[count++] = main;
    if (!is_installed(self, main))
        self->was_bypassed = true;
    if (!self->count || self->was_bypassed)
        return count;
    const address_table *table = self->table;
    for (size_t i = 0; origin->stack_low == origin->stack_high && i <= table->mask; i++)
        count = add_if_active(self, table->items[i], active, count);
    /* Most words are zero or not aligned, and so need no search. */
    for (uintptr_t end = origin->stack_high; end - origin->stack_low >= sizeof end; end -= sizeof end) {
        const uintptr_t word = ((const uintptr_t *)end)[-1];
        if (word && word % sizeof word == 0)
            count = add_if_active(self, word, active, count);
    }
    return count;
}
