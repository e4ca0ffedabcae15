SAMPLER := runtime/sampler

HANDLER_SOURCES_linux := adopted/adopted-queue.c system/handler-unix.c \
    threads/lease-holder.c adopted/pulse-safe-linux.c system/timer-safe-linux.c
HANDLER_SOURCES += $(addprefix $(SAMPLER)/,threads/capture.c timing/schedule.c $(HANDLER_SOURCES_$(SYSTEM)))

SUSPENDING_SOURCES := system/alarms-none.c system/coarse-clock.c threads/lease-holder.c system/suspend.c
SAMPLER_SOURCES_linux := anchor-$(CPU).S system/proc-linux.c signals-unix.c adopted/adopted.c adopted/join.c \
    adopted/ledger.c adopted/pulse-clocks-linux.c adopted/pulse-linux.c
SAMPLER_SOURCES_darwin := anchor-$(CPU).S $(SUSPENDING_SOURCES) signals-darwin.c
SAMPLER_SOURCES_win := anchor-$(CPU)-win.S $(SUSPENDING_SOURCES) signals-win.c

SAMPLER_SOURCES += $(addprefix $(SAMPLER)/,$(SAMPLER_SOURCES_$(SYSTEM)) allocations.c backtrace.c \
    threads/lease.c threads/mailbox.c timing/meter.c timing/observe.c regions.c sampler.c timing/sites.c \
    threads/thread.c threads/thread-state.c timing/debt.c timing/request.c timing/track.c)
