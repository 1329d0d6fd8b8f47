# make install PREFIX=...   poet-opt, the library, the tools, databases, manual and examples; honours
#                           DESTDIR. LIBRARY=no leaves out the library.
# make install-library      the library alone
# make dist                 a source archive of the last commit that builds with no network

.PHONY: install install-library dist

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share/poet
VERSION := $(shell sed -n 's/.* version = "\(.*\)";/\1/p' include/model/Version.h)

# The tools, the examples, the manual with all that it links to, and our changes to PHREEQC
SHARED_FILES := $(wildcard *.md) doc examples scripts dht_lib test/tests/moose/by_hand.i \
  config/phreeqcrm config/library/hooks.patch
NOT_INSTALLED := *_out.* *_out_* __pycache__ build *.a *.egg-info dht-bench

install: $(PROGRAM) $(if $(filter no,$(LIBRARY)),,install-library)
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(SHARE)/databases'
	install -m 755 $(PROGRAM) '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 config/installed_tools.py '$(DESTDIR)$(PREFIX)/bin/poet-tools'
	install -m 644 '$(PHREEQCRM_DATABASES)'/*.dat '$(PHREEQCRM_DIR)/LICENSE' '$(SHARE)/databases'
	tar -c $(NOT_INSTALLED:%=--exclude='%') $(SHARED_FILES) | tar -x --no-same-owner -C '$(SHARE)'

LIBRARY_HEADERS := include/library/poet_reactor.h \
  $(addprefix $(THEIRS)/,RM_interface_C.h BMI_interface_C.h YAML_interface_C.h IrmResult.h) \
  $(addprefix $(PHREEQCRM_DIR)/include/,irm_dll_export.h IPhreeqc.h IPhreeqcCallbacks.h Var.h \
    PHRQ_exports.h)
# Each variant has a folder of headers, with the modules' sources for other Fortran compilers
define install_variant
install -d '$(DESTDIR)$(PREFIX)/lib/pkgconfig' '$(DESTDIR)$(PREFIX)/include/$($(1)_NAME)'
install -m 755 $(LIB)/lib$($(1)_NAME).so '$(DESTDIR)$(PREFIX)/lib'
install -m 644 $(LIB)/lib$($(1)_NAME)_fortran.a '$(DESTDIR)$(PREFIX)/lib'
install -m 644 $(LIBRARY_HEADERS) $(FORTRAN_SOURCES) $(THEIRS)/BMI_not_implemented.inc \
  $(if $($(1)_FORTRAN),$(LIB)/$(1)/fortran/*.mod) '$(PHREEQCRM_DIR)/LICENSE' \
  '$(DESTDIR)$(PREFIX)/include/$($(1)_NAME)'
sed 's/@NAME@/$($(1)_NAME)/g; s/@VERSION@/$(VERSION)/; s/@FLAGS@/-DUSE_YAML $(filter -DUSE_MPI,$($(1)_FLAGS))/' \
  config/library/poet_reactor.pc.in > '$(DESTDIR)$(PREFIX)/lib/pkgconfig/$($(1)_NAME).pc'

endef
install-library: library
	$(foreach one,$(VARIANTS),$(call install_variant,$(one)))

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
