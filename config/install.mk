# make install PREFIX=...   poet-opt, the tools, databases, manual and examples; honours DESTDIR
# make dist                 a source archive of the last commit that builds with no network

.PHONY: install dist

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share/poet
VERSION := $(shell sed -n 's/.* version = "\(.*\)";/\1/p' include/model/Version.h)

# The tools, the examples, the manual with all that it links to, and our changes to PHREEQC
SHARED_FILES := $(wildcard *.md) doc examples scripts dht_lib test/tests/moose/by_hand.i \
  config/phreeqcrm
NOT_INSTALLED := *_out.* *_out_* __pycache__ build *.a *.egg-info dht-bench

install: $(PROGRAM)
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(SHARE)/databases'
	install -m 755 $(PROGRAM) '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 config/installed_tools.py '$(DESTDIR)$(PREFIX)/bin/poet-tools'
	install -m 644 '$(PHREEQCRM_DATABASES)'/*.dat '$(PHREEQCRM_DIR)/LICENSE' '$(SHARE)/databases'
	tar -c $(NOT_INSTALLED:%=--exclude='%') $(SHARED_FILES) | tar -x --no-same-owner -C '$(SHARE)'

# The archive carries PhreeqcRM's source package, where the build then finds it
PHREEQCRM_PACKAGE := phreeqcrm-0.0.20.tar.gz
PHREEQCRM_ARCHIVE ?= $(abspath $(wildcard $(PHREEQCRM_PACKAGE)))
dist:
	mkdir -p build/dist
	$(PYTHON) config/phreeqcrm/download.py build/dist/$(PHREEQCRM_PACKAGE) \
	  $(or $(PHREEQCRM_ARCHIVE),$(wildcard $(PHREEQCRM_DIR)/work/$(PHREEQCRM_PACKAGE)))
	git archive --prefix=poet-$(VERSION)/ --add-file=build/dist/$(PHREEQCRM_PACKAGE) \
	  -o build/poet-$(VERSION).tar.gz HEAD
	@echo 'The archive is build/poet-$(VERSION).tar.gz.'
