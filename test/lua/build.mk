ifdef LUA_MODULE
TEST_FIXTURES += $(BUILD)/test/lua/host.so

$(call objects,test/lua/host.c) lint/test/lua/host.c: ALL_CPPFLAGS += -isystem $(LUA_INCLUDE)
$(call objects,test/lua/host.c): ALL_CFLAGS += -fPIC

$(BUILD)/test/lua/host.so: $(call objects,test/lua/host.c)
	$(call step,LINK,$@)
	$(CC) -shared $(ALL_LDFLAGS) $^ -o $@
endif
