LIBRARY_SOURCES += $(wildcard $(addprefix stdlib-profile/,*.c report/*.c diff/*.c html/*.c))
LIBRARY_SOURCES += $(filter-out stdlib-profile/files/disk-%,$(wildcard stdlib-profile/files/*.c))
LIBRARY_SOURCES += stdlib-profile/files/disk-unix.c $(BUILD)/page_parts.c
LIBRARY_LIBS += -lm -lz

# The scripts are joined in this order.
PAGE_SCRIPTS := $(addprefix stdlib-profile/html/,text.js model.js flame.js timeline.js panels.js main.js)
PAGE_PARTS := stdlib-profile/html/page.css stdlib-profile/html/body.html $(PAGE_SCRIPTS)

$(BUILD)/page_parts.c: stdlib-profile/html/embed.sh $(PAGE_PARTS)
	@mkdir -p $(@D)
	@sh $^ > $@
