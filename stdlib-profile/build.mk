LIBRARY_SOURCES += $(wildcard $(addprefix stdlib-profile/,*.c report/*.c writing/*.c html/*.c files/*.c diff/*.c))
LIBRARY_SOURCES += $(BUILD)/page_parts.c
LIBRARY_LIBS += -lm -lz -ljansson

# The scripts are joined in this order.
PAGE_SCRIPTS := $(addprefix stdlib-profile/html/,text.js model.js boxes.js flame.js tracks.js timeline.js \
    table.js source.js search.js address.js main.js)
PAGE_PARTS := stdlib-profile/html/page.css stdlib-profile/html/body.html $(PAGE_SCRIPTS)

$(BUILD)/page_parts.c: stdlib-profile/html/embed.sh $(PAGE_PARTS)
	@mkdir -p $(@D)
	@sh $^ > $@
