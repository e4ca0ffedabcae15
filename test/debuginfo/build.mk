ifeq ($(SYSTEM),linux)
LOOKUP := $(BUILD)/test/debuginfo/lookup
TEST_FIXTURES += $(LOOKUP)
bench: $(LOOKUP)

$(LOOKUP): $(call objects,test/debuginfo/programs/lookup.c) $(LIBRARY_OBJECTS) | $(SHIM)
	$(call step,LINK,$@)
	$(CC) $(ALL_LDFLAGS) $^ $(LIBRARY_LIBS) -Xlinker -rpath -Xlinker '$(abspath $(BUILD))/lib' \
	    $(if $(SANITIZE),-Xlinker --disable-new-dtags) -o $@
endif
