/* What `require "lapse"` and `lua -l lapse.auto` give. docs/lua.md describes both. */
#include "integrations/lua/coroutines.h"
#include "integrations/lua/names.h"
#include "integrations/lua/sampling.h"
#include "stdlib-profile/lapse_profile.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROFILER_KEY "lapse.profiler"
#define OUTPUT_VARIABLE "LAPSE_OUTPUT"

LAPSE_API int luaopen_lapse(lua_State *state);
LAPSE_API int luaopen_lapse_auto(lua_State *state);

/* The run that lapse.auto has started and not yet reported on. */
static struct {
    lua_profiler *profiler;
    pid_t process;
    const char *output;
} automatic;

/* ---- Reports ---- */

static lapse_report_options default_options(FILE *stream)
{
    lapse_report_options options = lapse_report_defaults();
    options.format = LAPSE_FORMAT_SUMMARY;
    options.advice = (lapse_advice){"lapse.start()", "lapse record --wall", "lapse.start{delay = SECONDS}"};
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

/* To the file at `path`, or if that is null to the stream. */
static bool write_profile(const char *path, FILE *stream, const lapse_report_options *options,
                          lapse_message *problem)
{
    lapse_profile *profile = NULL;
    char *text = NULL;
    size_t size = 0;
    *problem = (lapse_message){"out of memory"};
    bool done = lapse_profile_take(LAPSE_STORE_TIME, options->C || path, &profile) == LAPSE_OK &&
                lapse_profile_add_sources(profile, NULL) == LAPSE_OK &&
                (path ? lapse_profile_save(profile, path, options, problem)
                      : lapse_report(profile, options, &text, &size, problem)) == LAPSE_OK;
    if (text)
        fwrite(text, 1, size, stream);
    free(text);
    lapse_profile_free(profile);
    return done;
}

static int write_or_raise(lua_State *state, const char *path, int table)
{
    const lapse_report_options options = read_options(state, table);
    lapse_message problem;
    return write_profile(path, stdout, &options, &problem) ? 0 : luaL_error(state, "%s", problem.text);
}

static int print(lua_State *state)
{
    return write_or_raise(state, NULL, 1);
}

static int save(lua_State *state)
{
    return write_or_raise(state, luaL_checkstring(state, 1), 2);
}

/* ---- Sampling ---- */

static void set_sampling_options(lua_State *state, int table)
{
    luaL_checktype(state, table, LUA_TTABLE);
    for (lua_pushnil(state); lua_next(state, table); lua_pop(state, 1)) {
        bool is_delay = lua_type(state, -2) == LUA_TSTRING && strcmp(lua_tostring(state, -2), "delay") == 0;
        luaL_argcheck(state, is_delay, table, "the only option is delay");
        const double nanoseconds = lua_tonumber(state, -1) * 1e9;
        luaL_argcheck(state,
                      nanoseconds >= LAPSE_SHORTEST_INTERVAL_NS && nanoseconds <= LAPSE_LONGEST_INTERVAL_NS,
                      table, "delay must be a number of seconds, from a microsecond to a day");
        lapse_settings settings;
        lapse_settings_get(&settings);
        settings.interval_ns = (uint64_t)nanoseconds;
        lapse_settings_set(&settings);
    }
}

static void start_or_raise(lua_State *state, lua_profiler *profiler)
{
    lapse_status status = sampling_start(profiler);
    if (status != LAPSE_OK)
        luaL_error(state, "the profiler cannot start: %s",
                   status == LAPSE_ERROR_STATE ? "it is already running" : lapse_status_text(status));
}

static int start(lua_State *state)
{
    if (!lua_isnoneornil(state, 1))
        set_sampling_options(state, 1);
    start_or_raise(state, lua_touserdata(state, lua_upvalueindex(1)));
    return 0;
}

static int stop(lua_State *state)
{
    bool stopped = sampling_stop(lua_touserdata(state, lua_upvalueindex(1))) == LAPSE_OK;
    return stopped ? 0 : luaL_error(state, "the profiler is not running");
}

static int clear(lua_State *state)
{
    (void)state;
    lapse_clear(LAPSE_STORE_TIME);
    return 0;
}

/* ---- Loading and ending ---- */

/* When the state is closed, or at an os.exit that does not close it. */
static void report_automatic_run(void)
{
    if (!automatic.profiler || automatic.process != getpid())
        return;
    sampling_stop(automatic.profiler);
    automatic.profiler = NULL;
    const lapse_report_options options = default_options(stderr);
    lapse_message problem;
    fflush(stdout);
    fputc('\n', stderr);
    if (!write_profile(automatic.output, stderr, &options, &problem))
        fprintf(stderr, "lapse: %s\n", problem.text);
    else if (automatic.output)
        fprintf(stderr, "Saved to %s.\n", automatic.output);
}

static int close_profiler(lua_State *state)
{
    lua_profiler *profiler = lua_touserdata(state, 1);
    if (profiler == automatic.profiler)
        report_automatic_run();
    sampling_stop(profiler);
    names_free(&profiler->names);
    return 0;
}

static lua_profiler *push_profiler(lua_State *state)
{
    if (lua_getfield(state, LUA_REGISTRYINDEX, PROFILER_KEY) == LUA_TUSERDATA)
        return lua_touserdata(state, -1);
    lua_pop(state, 1);
    lua_profiler *profiler = lua_newuserdatauv(state, sizeof *profiler, 0);
    sampling_prepare(profiler, state);
    lua_createtable(state, 0, 1);
    lua_pushcfunction(state, close_profiler);
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    lua_pushvalue(state, -1);
    lua_setfield(state, LUA_REGISTRYINDEX, PROFILER_KEY);
    coroutines_follow(state, lua_gettop(state));
    return profiler;
}

int luaopen_lapse(lua_State *state)
{
    static const luaL_Reg functions[] = {{"start", start}, {"stop", stop}, {"clear", clear},
                                         {"print", print}, {"save", save}, {NULL, NULL}};
    luaL_checkversion(state);
    luaL_newlibtable(state, functions);
    push_profiler(state);
    luaL_setfuncs(state, functions, 1);
    return 1;
}

int luaopen_lapse_auto(lua_State *state)
{
    const char *output = getenv(OUTPUT_VARIABLE);
    lapse_message problem;
    luaL_checkversion(state);
    automatic.output = output && *output ? output : NULL;
    if (automatic.output && lapse_save_check(output, &problem) != LAPSE_OK)
        return luaL_error(state, OUTPUT_VARIABLE ": %s", problem.text);
    lua_profiler *profiler = push_profiler(state);
    start_or_raise(state, profiler);
    automatic.profiler = profiler;
    automatic.process = getpid();
    atexit(report_automatic_run);
    return 0;
}
