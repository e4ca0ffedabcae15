# The module for Lua 5.4, which is built if Lua's headers are there.
DEBIAN_LUA_INCLUDE := /usr/include/lua5.4
LUA_INCLUDE ?= $(DEBIAN_LUA_INCLUDE)
# `make demo` installs Debian's Lua, unless another has been chosen.
LUA_GROUP := $(if $(filter linux$(DEBIAN_LUA_INCLUDE),$(SYSTEM)$(LUA_INCLUDE)),lua)

.PHONY: demo-lua
demo-lua:
	@$(if $(LUA_MODULE),printf '\n%s\n  %s\n  %s\n' 'To profile a Lua script before `make install`:' \
	    "export LUA_CPATH='$(abspath $(BUILD))/lib/lua/5.4/?.so;;'" 'lua5.4 -l lapse.auto script.lua')

ifeq ($(SYSTEM)$(if $(wildcard $(LUA_INCLUDE)/lua.h),,-without-lua),linux)
LUA_MODULE := $(BUILD)/lib/lua/5.4/lapse.so
LUA_SOURCES := $(wildcard integrations/lua/*.c)
PRODUCTS += $(LUA_MODULE)

$(call objects,$(LUA_SOURCES)) $(addprefix lint/,$(LUA_SOURCES)): ALL_CPPFLAGS += -isystem $(LUA_INCLUDE)
$(call objects,$(LUA_SOURCES)): ALL_CFLAGS += -fPIC -fno-plt -fvisibility=hidden

# Lua's own symbols come from the program. Closing a state unloads its modules, but this one has work at exit.
$(LUA_MODULE): $(call objects,$(LUA_SOURCES)) $(BUILD)/lib/liblapse.so
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) -Wl,-z,now,-z,nodelete '-Wl,-rpath,$$ORIGIN/../..' $^ -o $@
endif
