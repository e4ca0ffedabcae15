#include "stdlib-profile/files/pprof.h"

const char *const PPROF_KEYS[] = {"thread",  "thread_name",  "task",     "task_name", "holder",
                                  "mode",    "state",        "activity", "type",      "stack",
                                  "process", "process_name", NULL};
const char *const PPROF_MODES[] = {"cpu", "wall", "allocations", NULL};
const char *const PPROF_STATES[] = {"running", "sleep",   "lock",      "channel",  "task",
                                    "io",      "foreign", "collector", "runnable", "condition",
                                    "child",   "waiting", NULL};
const char *const PPROF_ACTIVITIES[] = {"own",      "compiling", "collecting", "allocating", "dispatch",
                                        "spinning", "kernel",    "loading",    NULL};

#define WORDS_IN(list) (sizeof(list) / sizeof *(list)-1)

_Static_assert(WORDS_IN(PPROF_KEYS) == KEY_COUNT, "each key has a word");
_Static_assert(WORDS_IN(PPROF_MODES) == LAPSE_MODE_ALLOCATIONS + 1, "each mode has a word");
_Static_assert(WORDS_IN(PPROF_STATES) == STATE_WAITING + 1, "each state has a word");
_Static_assert(WORDS_IN(PPROF_ACTIVITIES) == LAPSE_ACTIVITY_COUNT, "each activity has a word");
_Static_assert(LAPSE_LOSS_CUT == 0 && LAPSE_LOSS_TOO_DEEP == 1 && LAPSE_LOSS_NO_STACK == 2 &&
                   LAPSE_LOSS_TIME_STAMP == 3 && LAPSE_LOSS_MERGED == 4 && LAPSE_CLOCK_PERF == 1 &&
                   LAPSE_CLOCK_TIMER == 2 && LAPSE_CLOCK_STOPS == 4 && LAPSE_CLOCK_RING == 8 &&
                   LAPSE_CLOCK_LIBRARY_TIMER == 16,
               "saved files hold these numbers");
