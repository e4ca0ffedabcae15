SAMPLER := runtime/sampler

HANDLER_SOURCES_linux := handler-unix.c io-uring-$(CPU).c thread-clocks-handler.c adopted/capture.c library/capture.c
HANDLER_SOURCES += $(addprefix $(SAMPLER)/,queue-write.c schedule.c source.c attached/capture.c \
    attached/own-timers-handler.c $(HANDLER_SOURCES_$(SYSTEM)))

SUSPENDING_SOURCES := alarms-none.c coarse-clock.c suspend.c library/search-none.c
SAMPLER_SOURCES_linux := attached/anchor-$(CPU).S cpu-clocks-linux.c sampler-thread-linux.c signals-unix.c \
    $(addprefix adopted/,adopt.c join.c source.c waits.c) library/search.c library/source.c thread-clocks.c
SAMPLER_SOURCES_darwin := attached/anchor-$(CPU).S $(SUSPENDING_SOURCES) signals-darwin.c
SAMPLER_SOURCES_win := attached/anchor-$(CPU)-win.S $(SUSPENDING_SOURCES) signals-win.c

SAMPLER_SOURCES += $(addprefix $(SAMPLER)/,queue-read.c regions.c sampler.c threads.c $(SAMPLER_SOURCES_$(SYSTEM)) \
    $(addprefix attached/,allocations.c attach.c backtrace.c observe.c own-timers.c request.c sites.c state.c visit.c))
