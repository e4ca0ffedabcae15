#include "integrations/lua/hook_switch.h"
#include "integrations/lua/layout.h"
#include "integrations/lua/stock.h"

bool hook_switch_is_off(lua_State *coroutine)
{
    return stock.has_known_layout && !layout_of_state(coroutine)->allows_hooks;
}

void hook_switch_turn_on(lua_State *coroutine)
{
    layout_of_state(coroutine)->allows_hooks = true;
}

bool hook_switch_should_be_off(lua_State *coroutine)
{
    if (!stock.has_known_layout)
        return false;
    for (const call_info *call = layout_of_state(coroutine)->call->caller; call; call = call->caller)
        if (call->status & (CALL_RUNS_HOOK | CALL_RUNS_FINALIZER))
            return true;
    return false;
}

void hook_switch_turn_off(lua_State *coroutine)
{
    layout_of_state(coroutine)->allows_hooks = false;
}
