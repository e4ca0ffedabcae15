RUNTIME_SOURCES += $(wildcard runtime/vm/*.c runtime/vm/*/*.c)
RUNTIME_LIBS += -lgc -lutf8proc -lm

# The hosted library, which the binary carries. Each file is known by its name alone.
HOSTED_SOURCES := $(wildcard runtime/base/*.jl runtime/base/*/*.jl stdlib-profile/module/*.jl)
RUNTIME_SOURCES += $(BUILD)/embedded.c

$(BUILD)/embedded.c: runtime/vm/embed.sh $(HOSTED_SOURCES) $(sort $(dir $(HOSTED_SOURCES)))
	@mkdir -p $(@D)
	@sh runtime/vm/embed.sh $(HOSTED_SOURCES) > $@

# A wait's frame must outlast the call that ends it.
$(call objects,runtime/vm/thread.c): ALL_CFLAGS += -fno-optimize-sibling-calls
