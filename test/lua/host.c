/* A module through which the tests' scripts do what only C modules and embedding programs can. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

__attribute__((visibility("default"))) int luaopen_host(lua_State *state);

static int sleep_for(lua_State *state)
{
    const struct timespec span = {.tv_nsec = (long)(luaL_checknumber(state, 1) * 1e9)};
    return nanosleep(&span, NULL) == 0 ? 0 : luaL_error(state, "the sleep was interrupted");
}

/* schedule(seconds, coroutines) sleeps before it resumes each, as an event loop would. */
static int schedule(lua_State *state)
{
    for (int i = 1, results = 0; lua_rawgeti(state, 2, i) == LUA_TTHREAD; i++) {
        sleep_for(state);
        if (lua_resume(lua_tothread(state, -1), state, 0, &results) > LUA_YIELD)
            return luaL_error(state, "a coroutine failed");
        lua_pop(state, 1);
    }
    return 0;
}

static int call_aside(lua_State *state)
{
    lua_State *other = lua_newthread(state);
    lua_pushvalue(state, 1);
    lua_xmove(state, other, 1);
    return lua_pcall(other, 0, 0, 0) == LUA_OK ? 0 : luaL_error(state, "the call failed");
}

static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    (void)data, (void)old_size;
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

static void *run_state(void *code)
{
    void *data = NULL;
    lua_State *state = lua_newstate(allocate, code);
    luaL_openlibs(state);
    if (luaL_dostring(state, code) != LUA_OK)
        puts(lua_tostring(state, -1));
    lua_getallocf(state, &data);
    if (data != code)
        puts("the allocator has lost its data");
    lua_close(state);
    return NULL;
}

static int in_state(lua_State *state)
{
    run_state((void *)luaL_checkstring(state, 1));
    return 0;
}

static void *close_state(void *state)
{
    lua_close(state);
    return NULL;
}

static int closed_elsewhere(lua_State *state)
{
    pthread_t thread;
    lua_State *other = luaL_newstate();
    luaL_openlibs(other);
    if (luaL_dostring(other, luaL_checkstring(state, 1)) != LUA_OK)
        puts(lua_tostring(other, -1));
    if (pthread_create(&thread, NULL, close_state, other) == 0)
        pthread_join(thread, NULL);
    return 0;
}

/* What is freed stays readable, and looks like a coroutine that runs. */
static void *allocate_and_scribble(void *data, void *block, size_t old_size, size_t size)
{
    for (size_t i = 0; block && !size && i < old_size / sizeof(size_t); i++)
        ((size_t *)block)[i] = 4096;
    return size ? allocate(data, block, old_size, size) : NULL;
}

/* Calls its first function with another allocator, and its second with a dead coroutine on the C stack. */
static int swap_allocator(lua_State *state)
{
    void *data = NULL;
    lua_State *volatile garbage = lua_newthread(state);
    const lua_Alloc usual = lua_getallocf(state, &data);
    lua_settop(state, 2);
    lua_insert(state, 1);
    lua_setallocf(state, allocate_and_scribble, NULL);
    lua_call(state, 0, 0);
    lua_setallocf(state, usual, data);
    lua_call(state, 0, 0);
    return !garbage;
}

static int in_threads(lua_State *state)
{
    pthread_t threads[MOST_THREADS];
    int count = 0;
    while (count < MOST_THREADS && lua_isstring(state, count + 1) &&
           pthread_create(&threads[count], NULL, run_state, (void *)lua_tostring(state, count + 1)) == 0)
        count++;
    while (count)
        pthread_join(threads[--count], NULL);
    return 0;
}

/* The child calls a function and exits. */
static int in_child(lua_State *state)
{
    int status = 0;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(lua_pcall(state, 0, 0, 0));
    waitpid(child, &status, 0);
    lua_pushinteger(state, status);
    return 1;
}

static void ignore(lua_State *state, lua_Debug *record)
{
    (void)state, (void)record;
}

static int set_hook(lua_State *state)
{
    lua_sethook(state, ignore, LUA_MASKCOUNT, 1000);
    return 0;
}

/* Calls nothing, and so reaches no safe point. */
static int spin_forever(lua_State *state)
{
    (void)state;
    for (volatile unsigned laps = 0;;)
        laps = laps + 1;
    return 0;
}

/* Spends most of its time in the allocator. */
static int allocate_forever(lua_State *state)
{
    enum { BLOCKS = 512 };
    static void *volatile blocks[BLOCKS];
    (void)state;
    for (size_t i = 0;; i++) {
        free(blocks[i * 7 % BLOCKS]);
        blocks[i * 7 % BLOCKS] = malloc(i * 7919 % 5000 + 1);
    }
    return 0;
}

static int change_directory(lua_State *state)
{
    return luaL_fileresult(state, chdir(luaL_checkstring(state, 1)) == 0, NULL);
}

int luaopen_host(lua_State *state)
{
    static const luaL_Reg functions[] = {{"sleep", sleep_for},
                                         {"schedule", schedule},
                                         {"call_aside", call_aside},
                                         {"in_state", in_state},
                                         {"in_threads", in_threads},
                                         {"in_child", in_child},
                                         {"set_hook", set_hook},
                                         {"chdir", change_directory},
                                         {"spin_forever", spin_forever},
                                         {"allocate_forever", allocate_forever},
                                         {"closed_elsewhere", closed_elsewhere},
                                         {"swap_allocator", swap_allocator},
                                         {NULL, NULL}};
    luaL_newlib(state, functions);
    return 1;
}
