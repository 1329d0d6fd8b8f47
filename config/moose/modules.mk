# The physics modules that the usual switches ask for, such as POROUS_FLOW := yes. Gives their
# classes in MODULE_APPS, and MODULE_LIBS. A module brings those that it depends on.

MODULES_DIR := $(abspath $(MOOSE_DIR))/modules
module_library = $(wildcard $(MODULES_DIR)/$(1)/lib/lib$(1)-$(METHOD).so)
KNOWN_MODULES := $(filter-out combined module_loader,\
  $(patsubst $(MODULES_DIR)/%/include/base/,%,$(wildcard $(MODULES_DIR)/*/include/base/)))
MODULE_SWITCHES := $(join $(addsuffix :,$(KNOWN_MODULES)),$(shell echo $(KNOWN_MODULES) | tr a-z A-Z))

module_if_asked = $(if $(filter yes,$($(word 2,$(1))) \
  $(if $(call module_library,$(word 1,$(1))),$(ALL_MODULES))),$(word 1,$(1)))
MODULES := $(strip $(foreach pair,$(MODULE_SWITCHES),$(call module_if_asked,$(subst :, ,$(pair)))))
$(foreach module,$(MODULES),$(if $(call module_library,$(module)),,$(call refuse,The module \
  $(module) is not built: modules/$(module)/lib/lib$(module)-$(METHOD).so is missing. Build it \
  with METHOD=$(METHOD) first)))

MODULE_APPS := $(basename $(notdir $(wildcard $(MODULES:%=$(MODULES_DIR)/%/include/base/*App.h))))
MODULE_LIBS := $(call linking,$(foreach module,$(MODULES),$(call module_library,$(module))))
