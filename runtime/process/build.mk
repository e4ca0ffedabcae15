HANDLER_SOURCES += $(if $(filter linux,$(SYSTEM)),runtime/process/system-safe-linux.c)

PROCESS_SOURCES_linux := images-elf.c threads-linux.c
PROCESS_SOURCES_darwin := images-announced.c images-darwin.c
PROCESS_SOURCES_win := images-announced.c images-callback-win.c images-win.c
SAMPLER_SOURCES += $(addprefix runtime/process/,code.c code-images.c functions.c $(PROCESS_SOURCES_$(SYSTEM)))
