# For the Makefile of another MOOSE application, before its app.mk: links a POET that is built with
# the same MOOSE and METHOD. Then call PoetApp::registerAll() from "moose/PoetApp.h".

POET_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)
ADDITIONAL_CPPFLAGS += -DPOET_ENABLED
ADDITIONAL_INCLUDES += -I$(POET_DIR)/include
ADDITIONAL_LIBS += -L$(POET_DIR)/lib -Wl,-rpath,$(POET_DIR)/lib -lpoet-$(METHOD)
