# make [all]   libdht.a and the shared library      make install   under PREFIX (and DESTDIR)
# make test    the short tests                      make verify    the long ones, and sanitizers
# make bench   builds and runs dht-bench            make clean
# MPICC and MPIEXEC choose the MPI; give each one its own BUILD directory.

MPICC ?= mpicc
MPIEXEC ?= mpiexec
CFLAGS ?= -g
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
XXHASH_CFLAGS ?= $(shell pkg-config --cflags libxxhash 2>/dev/null)

VERSION := $(shell sed -n 's/^.define DHT_VERSION "\(.*\)"/\1/p' include/dht.h)
SONAME := libdht.so.$(firstword $(subst ., ,$(VERSION)))
SHARED := $(BUILD)/libdht.so.$(VERSION)
FLAGS := -std=c99 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE -fPIC -Wall -Wextra $(if $(WERROR),-Werror) \
  -Iinclude -Isrc $(XXHASH_CFLAGS) $(CPPFLAGS) -O2 $(CFLAGS)
objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)/*.c))
OBJECTS := $(call objects,src)
LINK = $(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^
WRAP := -Wl,--wrap=malloc,--wrap=calloc,--wrap=shmget
RUN := MPIEXEC='$(MPIEXEC)' MPICC='$(MPICC)' MAKE='$(MAKE)' BUILD='$(BUILD)' sh

.PHONY: all install test sanitize verify bench clean
.DELETE_ON_ERROR:

all: libdht.a $(SHARED)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(MPICC) $(FLAGS) -MMD -MP -c $< -o $@

libdht.a $(BUILD)/libdht.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(SHARED): $(OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME)

install: $(BUILD)/libdht.a $(SHARED)
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 include/dht.h '$(DESTDIR)$(PREFIX)/include'
	install -m 644 $^ '$(DESTDIR)$(LIBDIR)'
	ln -sf $(notdir $(SHARED)) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libdht.so'
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' dht.pc.in \
	  > '$(DESTDIR)$(LIBDIR)/pkgconfig/dht.pc'

$(BUILD)/test/%.o: FLAGS += -O1
$(BUILD)/dht-test: $(call objects,test) $(OBJECTS)
	$(LINK) $(WRAP)

# The library without its checksum, which the tests must catch.
$(BUILD)/unchecked/%.o: src/%.c
	@mkdir -p $(@D)
	$(MPICC) $(FLAGS) -O1 '-DDHT_CHECKSUM(value, size)=((void)(value), 0)' -MMD -MP -c $< -o $@

SEALING := direct remote part
$(BUILD)/dht-test-unchecked: $(call objects,test) $(SEALING:%=$(BUILD)/unchecked/%.o) \
  $(filter-out $(SEALING:%=$(BUILD)/src/%.o),$(OBJECTS))
	$(LINK) $(WRAP)

dht-bench $(BUILD)/dht-bench: $(call objects,bench) $(OBJECTS)
	$(LINK) -lm

test: $(BUILD)/dht-test $(BUILD)/dht-test-unchecked $(BUILD)/dht-bench $(BUILD)/libdht.a $(SHARED)
	@$(RUN) test/run.sh short

SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' $(BUILD)/sanitize/dht-test
	@$(RUN) test/run.sh sanitize

verify: sanitize $(BUILD)/dht-test $(BUILD)/dht-test-unchecked
	@$(RUN) test/run.sh long

bench: dht-bench
	@$(RUN) bench/run.sh

clean:
	rm -rf $(BUILD) libdht.a dht-bench

-include $(wildcard $(BUILD)/*/*.d)
