/* What `require "lapse"`, `lua -l lapse.auto` and `lua -l lapse.wall` give. docs/lua.md describes them. */
#include "integrations/lua/coroutines.h"
#include "integrations/lua/ending.h"
#include "integrations/lua/hook_switch.h"
#include "integrations/lua/hooks.h"
#include "integrations/lua/pcall.h"
#include "integrations/lua/sampling.h"
#include "integrations/lua/stock.h"
#include "stdlib-profile/lapse_profile.h"

#include <lauxlib.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROFILER_KEY "lapse.profiler"
#define OUTPUT_VARIABLE "LAPSE_OUTPUT"
#define SOURCE_VARIABLE "LAPSE_SOURCE"

LAPSE_API int luaopen_lapse(lua_State *state);
LAPSE_API int luaopen_lapse_auto(lua_State *state);
LAPSE_API int luaopen_lapse_wall(lua_State *state);

enum { DEFAULT_INTERVAL_NS = 1000000 };

/* The run that lapse.auto has started and not yet reported on. */
static struct {
    lua_profiler *_Atomic profiler;
    pid_t process;
    const char *output;
    char *absolute_output; /* since the program may change its directory */
    uint32_t source;       /* a lapse_source_use */
    bool has_failed;
} automatic;

/* Whose sources the report that is being written quotes. */
static _Thread_local source_cache *quoted;

/* A finalizer may call the module after the profiler's own has run. */
static lua_profiler *profiler_at(lua_State *state, int index)
{
    lua_profiler *profiler = *(lua_profiler **)lua_touserdata(state, index);
    if (!profiler)
        luaL_error(state, "the profiler has been closed with its state");
    return profiler;
}

/* ---- Reports ---- */

static lapse_report_options default_options(FILE *stream)
{
    lapse_report_options options = lapse_report_defaults();
    options.format = LAPSE_FORMAT_SUMMARY;
    options.advice =
        (lapse_advice){"lapse.start()", "lapse.start{wall = true}", "lapse.start{delay = SECONDS}"};
    lapse_report_fit(&options, fileno(stream));
    return options;
}

/* The texts stay on Lua's stack, since the options point into them. */
static lapse_report_options read_options(lua_State *state, int table)
{
    lapse_report_options options = default_options(stdout);
    lapse_message problem;
    if (lua_isnoneornil(state, table))
        return options;
    luaL_checktype(state, table, LUA_TTABLE);
    for (lua_pushnil(state); lua_next(state, table); lua_pop(state, 1)) {
        luaL_checkstack(state, LUA_MINSTACK, NULL);
        luaL_argcheck(state, lua_type(state, -2) == LUA_TSTRING, table, "options have names");
        const char *value = luaL_tolstring(state, -1, NULL);
        lua_insert(state, -3);
        if (lapse_report_option_set(&options, lua_tostring(state, -2), value, &problem) != LAPSE_OK)
            luaL_argerror(state, table, problem.text);
    }
    return options;
}

static const char *find_source(const char *file, size_t *size)
{
    return sources_text(quoted, file, size);
}

/* To the file at `path`, or if that is null to the stream. It tells the user if the file holds source text.
 */
static bool write_profile(lua_profiler *profiler, const char *path, FILE *stream,
                          const lapse_report_options *options, lapse_message *problem)
{
    ending_postpone();
    quoted = &sampling_names(profiler)->sources;
    lapse_profile *profile = NULL;
    char *text = NULL;
    size_t size = 0;
    *problem = (lapse_message){"out of memory"};
    bool done = lapse_profile_take(LAPSE_STORE_TIME, options->C || path, &profile) == LAPSE_OK &&
                lapse_profile_add_sources(profile, find_source) == LAPSE_OK &&
                (path ? lapse_profile_save(profile, path, options, problem)
                      : lapse_report(profile, options, &text, &size, problem)) == LAPSE_OK;
    if (text)
        fwrite(text, 1, size, stream);
    if (done && path && problem->text[0])
        fprintf(stderr, "%s\n", problem->text);
    free(text);
    lapse_profile_free(profile);
    ending_resume();
    return done;
}

static int write_or_raise(lua_State *state, const char *path, int table)
{
    const lapse_report_options options = read_options(state, table);
    lapse_message problem;
    lua_profiler *profiler = profiler_at(state, lua_upvalueindex(1));
    return write_profile(profiler, path, stdout, &options, &problem) ? 0
                                                                     : luaL_error(state, "%s", problem.text);
}

static int print(lua_State *state)
{
    return write_or_raise(state, NULL, 1);
}

static int save(lua_State *state)
{
    size_t length = 0;
    const char *path = luaL_checklstring(state, 1, &length);
    luaL_argcheck(state, strlen(path) == length, 1, "a path cannot hold a zero byte");
    return write_or_raise(state, path, 2);
}

/* ---- Sampling ---- */

typedef struct {
    lapse_mode mode;
    uint64_t interval_ns;
} sampling_options;

static void read_sampling_option(lua_State *state, int table, sampling_options *options)
{
    const char *name = lua_type(state, -2) == LUA_TSTRING ? lua_tostring(state, -2) : "";
    if (strcmp(name, "wall") == 0) {
        luaL_argcheck(state, lua_isboolean(state, -1), table, "wall must be true or false");
        options->mode = lua_toboolean(state, -1) ? LAPSE_MODE_WALL : LAPSE_MODE_CPU;
        return;
    }
    luaL_argcheck(state, strcmp(name, "delay") == 0, table, "the options are delay and wall");
    const double nanoseconds = lua_tonumber(state, -1) * 1e9 + 0.5;
    luaL_argcheck(state,
                  nanoseconds >= LAPSE_SHORTEST_INTERVAL_NS && nanoseconds < LAPSE_LONGEST_INTERVAL_NS + 1,
                  table, "delay must be a number of seconds, from a microsecond to a day");
    options->interval_ns = (uint64_t)nanoseconds;
}

static void start_or_raise(lua_State *state, lua_profiler *profiler, sampling_options options)
{
    if (!sampling_prepare(profiler, state))
        luaL_error(state, "the profiler cannot start: %d other states have loaded it",
                   COROUTINES_MOST_STATES);
    lapse_status status = sampling_start(profiler, options.mode, options.interval_ns);
    if (status != LAPSE_OK)
        luaL_error(state, "the profiler cannot start: %s",
                   status == LAPSE_ERROR_STATE ? "it is already running" : lapse_status_text(status));
}

static int start(lua_State *state)
{
    sampling_options options = {LAPSE_MODE_CPU, DEFAULT_INTERVAL_NS};
    if (!lua_isnoneornil(state, 1)) {
        luaL_checktype(state, 1, LUA_TTABLE);
        for (lua_pushnil(state); lua_next(state, 1); lua_pop(state, 1))
            read_sampling_option(state, 1, &options);
    }
    start_or_raise(state, profiler_at(state, lua_upvalueindex(1)), options);
    return 0;
}

static int stop(lua_State *state)
{
    bool stopped = sampling_stop(profiler_at(state, lua_upvalueindex(1))) == LAPSE_OK;
    if (hook_switch_should_be_off(state))
        hook_switch_turn_off(state);
    return stopped ? 0 : luaL_error(state, "the profiler is not running");
}

static int clear(lua_State *state)
{
    (void)state;
    lapse_clear(LAPSE_STORE_TIME);
    return 0;
}

/* ---- Loading and ending ---- */

/* If the file cannot be saved, the summary is all that is left of the run. */
static void write_automatic_report(lua_profiler *profiler)
{
    lapse_report_options options = default_options(stderr);
    options.advice.wall = "-l lapse.wall";
    options.source = automatic.source;
    lapse_message problem;
    fputc('\n', stderr);
    automatic.has_failed = !write_profile(profiler, automatic.absolute_output, stderr, &options, &problem);
    if (automatic.has_failed && automatic.output)
        write_profile(profiler, NULL, stderr, &options, &(lapse_message){0});
    if (automatic.has_failed)
        fprintf(stderr, "lapse: %s\n", problem.text);
    else if (automatic.output)
        fprintf(stderr, "Saved to %s.\n", automatic.output);
}

/* When the state is closed, or at an os.exit that does not close it. */
static void report_automatic_run(void)
{
    ending_postpone();
    lua_profiler *profiler = atomic_exchange(&automatic.profiler, NULL);
    if (profiler && automatic.process == getpid()) {
        sampling_stop(profiler);
        fflush(stdout);
        write_automatic_report(profiler);
    }
    ending_unwatch();
    ending_resume();
}

/* glibc lets a handler call exit again. It then runs the handlers that are left, and uses the new status. */
static void report_at_exit(int status, void *unused)
{
    (void)unused;
    report_automatic_run();
    if (status == EXIT_SUCCESS && automatic.has_failed && automatic.process == getpid())
        exit(EXIT_FAILURE);
}

static void request_last_safe_point(void)
{
    if (automatic.profiler)
        sampling_request_safe_point(automatic.profiler);
}

static bool is_sampling_busy(void)
{
    return automatic.profiler && sampling_is_busy(automatic.profiler);
}

/* Standard output is not flushed, since the signal would not have flushed it. */
static void report_at_signal(void)
{
    lua_profiler *profiler = atomic_exchange(&automatic.profiler, NULL);
    if (!profiler)
        return;
    sampling_supply_now(profiler);
    sampling_stop(profiler);
    write_automatic_report(profiler);
}

static int close_profiler(lua_State *state)
{
    lua_profiler **profiler = lua_touserdata(state, 1);
    if (!*profiler)
        return 0;
    if (*profiler == automatic.profiler)
        report_automatic_run();
    sampling_free(*profiler);
    *profiler = NULL;
    return 0;
}

static lua_profiler *push_profiler(lua_State *state)
{
    luaL_checkversion(state);
    if (lua_getfield(state, LUA_REGISTRYINDEX, PROFILER_KEY) == LUA_TUSERDATA)
        return profiler_at(state, -1);
    lua_pop(state, 1);
    lua_profiler **profiler = lua_newuserdatauv(state, sizeof(lua_profiler *), 0);
    *profiler = NULL;
    lua_createtable(state, 0, 1);
    lua_pushcfunction(state, close_profiler);
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    *profiler = stock_study() ? sampling_new(state) : NULL;
    if (!*profiler)
        luaL_error(state, "not enough memory");
    pcall_replace(state);
    hooks_replace_functions(state);
    lua_pushvalue(state, -1);
    lua_setfield(state, LUA_REGISTRYINDEX, PROFILER_KEY);
    sampling_prepare(*profiler, state);
    return *profiler;
}

int luaopen_lapse(lua_State *state)
{
    static const luaL_Reg functions[] = {{"start", start}, {"stop", stop}, {"clear", clear},
                                         {"print", print}, {"save", save}, {NULL, NULL}};
    luaL_newlibtable(state, functions);
    push_profiler(state);
    luaL_setfuncs(state, functions, 1);
    return 1;
}

/* Returns false if memory ran out. */
static bool set_automatic_output(const char *output)
{
    char *directory = output && *output != '/' ? get_current_dir_name() : NULL;
    automatic.output = output;
    free(automatic.absolute_output);
    automatic.absolute_output = NULL;
    if (output && asprintf(&automatic.absolute_output, "%s%s%s", directory ? directory : "",
                           directory ? "/" : "", output) < 0)
        automatic.absolute_output = NULL;
    free(directory);
    return !output || automatic.absolute_output;
}

/* Null for a variable that is empty. */
static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

/* The samples of all states are in one store, so the first state to come here reports for all. */
static int run_automatically(lua_State *state, lapse_mode mode)
{
    const char *output = setting(OUTPUT_VARIABLE), *source = setting(SOURCE_VARIABLE);
    lapse_report_options options = lapse_report_defaults();
    lapse_message problem;
    if (source && lapse_report_option_set(&options, "source", source, &problem) != LAPSE_OK)
        return luaL_error(state, SOURCE_VARIABLE ": %s", problem.text);
    if (output && lapse_save_check(output, &problem) != LAPSE_OK)
        return luaL_error(state, OUTPUT_VARIABLE ": %s", problem.text);
    lua_profiler *profiler = push_profiler(state), *none = NULL;
    start_or_raise(state, profiler, (sampling_options){mode, DEFAULT_INTERVAL_NS});
    if (!atomic_compare_exchange_strong(&automatic.profiler, &none, profiler))
        return 0;
    automatic.process = getpid();
    automatic.source = options.source;
    if (on_exit(report_at_exit, NULL) != 0 || !set_automatic_output(output))
        return luaL_error(state, "not enough memory");
    ending_watch((ending_actions){request_last_safe_point, is_sampling_busy, report_at_signal});
    return 0;
}

int luaopen_lapse_auto(lua_State *state)
{
    return run_automatically(state, LAPSE_MODE_CPU);
}

int luaopen_lapse_wall(lua_State *state)
{
    return run_automatically(state, LAPSE_MODE_WALL);
}
