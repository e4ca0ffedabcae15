.PHONY: test-windows windows-programs

WINDOWS := $(abspath $(BUILD))/windows
WINDOWS_SOURCES := $(WINDOWS)/sources
WINDOWS_LIBRARIES := $(addprefix $(WINDOWS)/,libgc.a libjansson.a libutf8proc.a)
MINGW := x86_64-w64-mingw32-
WINDOWS_SETTINGS := OS=Windows CPU=x86_64 CC=$(MINGW)gcc AR=$(MINGW)ar OBJCOPY=$(MINGW)objcopy \
    WINDRES=$(MINGW)windres CPPFLAGS='-isystem $(WINDOWS)/include' LDFLAGS=-L$(WINDOWS)

test-windows:
	@$(DEPENDENCIES) install build llvm test windows
	@$(MAKE) all $(WINDOWS_LIBRARIES)
	@$(MAKE) $(WINDOWS_SETTINGS) BUILD=$(WINDOWS) OPTIMIZE=-O1 USE_LLVM=0 windows-programs
	@$(MAKE) $(WINDOWS_SETTINGS) BUILD=$(WINDOWS)/jit OPTIMIZE=-O0 USE_LLVM=1 jit-objects
	$(TEST_ENVIRONMENT) -m platforms.windows $(addprefix --only=,$(ONLY))

# Debian builds none of these libraries for mingw-w64.
$(WINDOWS)/fetched:
	sh $(PLATFORMS)/fetch.sh source $(WINDOWS_SOURCES) libgc jansson utf8proc
	mkdir -p $(WINDOWS)/include/gc
	cp $(WINDOWS_SOURCES)/libgc/include/gc*.h $(WINDOWS)/include/gc
	cp $(WINDOWS_SOURCES)/utf8proc/utf8proc.h $(WINDOWS)/include
	cp $(WINDOWS_SOURCES)/jansson/src/jansson.h /usr/include/jansson_config.h $(WINDOWS)/include
	echo "#define HAVE_STDINT_H 1" > $(WINDOWS)/include/jansson_private_config.h
	touch $@

$(WINDOWS)/libgc.a: THIRD_PARTY := $(WINDOWS_SOURCES)/libgc/extra/gc.c -I$(WINDOWS_SOURCES)/libgc/include \
    -DGC_THREADS -DGC_NOT_DLL -DGC_BUILTIN_ATOMIC -DALL_INTERIOR_POINTERS -DLARGE_CONFIG -DNO_EXECUTE_PERMISSION
$(WINDOWS)/libjansson.a: THIRD_PARTY := $(WINDOWS_SOURCES)/jansson/src/*.c -I$(WINDOWS)/include -DHAVE_CONFIG_H
$(WINDOWS)/libutf8proc.a: THIRD_PARTY := $(WINDOWS_SOURCES)/utf8proc/utf8proc.c -DUTF8PROC_STATIC
$(WINDOWS_LIBRARIES): $(WINDOWS)/fetched
	$(call step,CC,$@)
	mkdir -p $(@:.a=)
	cd $(@:.a=) && $(MINGW)gcc -O1 -w -c $(THIRD_PARTY)
	$(MINGW)ar rcs $@ $(@:.a=)/*.o

# The rest is for the second make. There is no LLVM for mingw-w64 to link the JIT with.
windows-programs: $(LAPSE) $(BUILD)/lib/liblapse$(LIBRARY_ENDING) $(HOST)

.PHONY: jit-objects
jit-objects: $(call objects,$(CODEGEN_SOURCES))
