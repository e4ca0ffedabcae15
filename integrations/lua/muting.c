#include "integrations/lua/muting.h"
#include "integrations/lua/layout.h"
#include "integrations/lua/stock.h"

bool muting_is_on(lua_State *coroutine)
{
    return stock.has_known_layout && !layout_of_state(coroutine)->allows_hooks;
}

void muting_lift(lua_State *coroutine)
{
    layout_of_state(coroutine)->allows_hooks = true;
}

bool muting_is_due(lua_State *coroutine)
{
    if (!stock.has_known_layout)
        return false;
    for (const call_info *call = layout_of_state(coroutine)->call->caller; call; call = call->caller)
        if (call->status & (CALL_RUNS_HOOK | CALL_RUNS_FINALIZER))
            return true;
    return false;
}

void muting_restore(lua_State *coroutine)
{
    layout_of_state(coroutine)->allows_hooks = false;
}
