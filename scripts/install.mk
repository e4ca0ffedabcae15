.PHONY: install uninstall

PREFIX ?= /usr/local
# Changes when a program that was linked to the shared library would no longer work with it.
ABI_VERSION := 1
SONAME := liblapse.so.$(ABI_VERSION)

ifeq ($(SYSTEM),linux)
# The sampler thread never ends, so dlclose must leave its code in place.
$(BUILD)/lib/liblapse.so: private ALL_LDFLAGS += -Wl,-soname,$(SONAME) -Wl,-z,nodelete

all: $(BUILD)/lib/$(SONAME)
$(BUILD)/lib/$(SONAME): $(BUILD)/lib/liblapse.so
	ln -sf liblapse.so $@

install uninstall: export ROOT = $(DESTDIR)$(PREFIX)
install: export PREFIX_OF_PACKAGE = $(PREFIX)

# The command finds what it loads in ../lib, so the layout under PREFIX is fixed. It is linked again to leave out
# the path of the build directory.
install: all
	umask 022 && mkdir -p "$$ROOT/bin" && $(call link_lapse,"$$ROOT/bin/lapse")
	install -D -m 644 -t "$$ROOT/share/man/man1" docs/lapse.1
	install -D -m 644 -t "$$ROOT/lib" $(BUILD)/lib/liblapse.a $(SHIM)
	install -m 644 $(BUILD)/lib/liblapse.so "$$ROOT/lib/$(SONAME).$(VERSION)"
	ln -sf $(SONAME).$(VERSION) "$$ROOT/lib/$(SONAME)"
	ln -sf $(SONAME) "$$ROOT/lib/liblapse.so"
	$(if $(LUA_MODULE),install -D -m 644 -t "$$ROOT/lib/lua/5.4" $(LUA_MODULE))
	for file in $(JULIA_PACKAGE_FILES); do \
	    install -D -m 644 "integrations/julia/$$file" "$$ROOT/$(JULIA_PACKAGE)/$$file"; done
	install -D -m 644 -t "$$ROOT/include" runtime/api/lapse.h
	sed 's|runtime/api/||' stdlib-profile/lapse_profile.h | \
	    install -m 644 /dev/stdin "$$ROOT/include/lapse_profile.h"
	printf '%s\n' "prefix=$$(printf '%s' "$$PREFIX_OF_PACKAGE" | sed 's/ /\\ /g')" \
	    'libdir=$${prefix}/lib' 'includedir=$${prefix}/include' '' \
	    'Name: lapse' 'Description: A sampling profiler for language runtimes' 'Version: $(VERSION)' \
	    'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -llapse' \
	    'Libs.private: -Wl,-rpath,$${libdir} -Wl,-z,nodelete $(LIBRARY_LIBS) -pthread' | \
	    install -D -m 644 /dev/stdin "$$ROOT/lib/pkgconfig/lapse.pc"

uninstall:
	cd "$$ROOT" && $(RM) -r share/lapse && $(RM) bin/lapse share/man/man1/lapse.1 include/lapse.h include/lapse_profile.h \
	    $(addprefix lib/,liblapse.a liblapse.so $(SONAME) $(SONAME).$(VERSION) liblapse-dwarf.so \
	    $(notdir) lua/5.4/lapse.so pkgconfig/lapse.pc)
endif
