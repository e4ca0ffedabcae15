.PHONY: dist deb deb-of-this-build

ARCHIVE := $(BUILD)/lapse-$(VERSION).tar.gz

# git gives every file the time of the commit, so one commit always makes the same bytes.
dist:
	test -e .git || { echo 'make dist needs a git checkout.' >&2; exit 1; }
	git diff --quiet HEAD || echo 'The archive holds the last commit, without your changes since.' >&2
	mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=lapse-$(VERSION)/ --output=$(ARCHIVE) HEAD
	@echo $(ARCHIVE)

deb:
	@$(DEPENDENCIES) install $(BUILD_GROUPS) package
	@$(MAKE) deb-of-this-build

# An unpacked archive has no history, and its files have the time of the commit.
deb-of-this-build: all
	$(RM) -r $(BUILD)/package
	$(MAKE) install DESTDIR='$(abspath $(BUILD))/package' PREFIX=/usr
	SOURCE_DATE_EPOCH=$${SOURCE_DATE_EPOCH:-$$($(if $(wildcard .git),git log -1 --format=%ct,stat -c %Y Makefile))} \
	    sh scripts/package.sh $(VERSION) $(BUILD)/package $(BUILD)
