HANDLER_SOURCES += $(addprefix runtime/unwind/,context-$(CPU)-$(SYSTEM).c cpu-$(CPU).c deferred-walk-begin.c \
    go-stacks.c rule-cache.c unwind.c)

UNWIND_SOURCES_linux := blocked-$(CPU).c copied-stack.c dwarf-cursor.c dwarf-expression.c eh-frame.c \
    file-rules-linux.c go-rules-$(CPU).c rules-dwarf.c
UNWIND_SOURCES_darwin := file-rules-none.c records-$(CPU).c rules-records.c
UNWIND_SOURCES_win := file-rules-none.c rules-win.c
SAMPLER_SOURCES += $(addprefix runtime/unwind/,code-rows.c deferred-walk-finish.c kept-stack.c resolve.c \
    $(UNWIND_SOURCES_$(SYSTEM)))

$(call objects,runtime/unwind/cpu-arm64.c): ALL_CPPFLAGS += -DCPU_ADDRESS_BITS=$(if $(filter darwin,$(SYSTEM)),47,48)
