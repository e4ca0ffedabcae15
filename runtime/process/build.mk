HANDLER_SOURCES += $(if $(filter linux,$(SYSTEM)),runtime/process/images-safe-linux.c)

PROCESS_SOURCES_linux := files-linux.c images-elf.c other-process-linux.c threads-linux.c
PROCESS_SOURCES_darwin := images-announced.c images-darwin.c
PROCESS_SOURCES_win := images-announced.c images-callback-win.c images-win.c
SAMPLER_SOURCES += $(addprefix runtime/process/,code.c code-images.c functions.c own-process.c \
    $(PROCESS_SOURCES_$(SYSTEM)))
