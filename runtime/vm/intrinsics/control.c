/* Exceptions, and the thread that runs. */
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/thread.h"

DEFINE_INTRINSIC(throw)
{
    error_raise(arguments[0]);
}

DEFINE_INTRINSIC(rethrow)
{
    error_reraise(arguments[0]);
}

DEFINE_INTRINSIC(thrown)
{
    return current_thread->thrown;
}

DEFINE_INTRINSIC(set_thrown)
{
    current_thread->thrown = arguments[0];
    return value_nothing;
}

DEFINE_INTRINSIC(backtrace)
{
    return error_backtrace();
}

DEFINE_INTRINSIC(current_task)
{
    return current_thread->task;
}
