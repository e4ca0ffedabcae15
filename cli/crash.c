#include "cli/crash.h"

void crash_install_handlers(void)
{
}
