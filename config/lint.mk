# make lint            clang-format, clang-tidy, ruff and mypy; ONLY=src/flow keeps to some paths
# make format          rewrites the sources as clang-format and ruff want them
#
# clang-tidy needs MOOSE's headers for src/moose, so only clang-format reads that folder.

.PHONY: lint format lint-tools lint-format lint-names lint-includes lint-tidy lint-python

CLANG_FORMAT ?= $(if $(shell command -v clang-format-14),clang-format-14,clang-format)
CLANG_TIDY ?= $(if $(shell command -v clang-tidy-14),clang-tidy-14,clang-tidy)

LINTED := $(wildcard $(or $(ONLY),src include test bench dht_lib scripts python examples config doc))
sources = $(shell find $(LINTED) -name build -prune -o -type f -name '$(1)' -print | sort)
C_SOURCES := $(call sources,*.[Cch])
TIDIED := $(filter-out src/moose/% test/tests/moose% %.h,$(C_SOURCES))
PYTHON_SOURCES := $(call sources,*.py)
# Tests need no annotations, but their runner does
TYPED := $(filter-out test/%,$(PYTHON_SOURCES)) $(filter test/run.py test/harness/%,$(PYTHON_SOURCES))

$(VENV)/lint-requirements.txt: config/lint-requirements.txt | $(VENV)/test-requirements.txt
	$(pip_install)

lint-tools:
	@sh config/install-packages.sh build test lint
lint: lint-tools
	@$(MAKE) $(PARALLEL) -k lint-python lint-format lint-names lint-includes lint-tidy

lint-format:
	$(if $(C_SOURCES),$(call say,clang-format)$(CLANG_FORMAT) --dry-run --Werror $(C_SOURCES))

# Two classes of one name in namespace poet link without a word, and then share their destructor
lint-names:
	@! grep -rhE --exclude-dir=hit '^(class|struct) \w+( :.*)?$$' include | cut -d' ' -f2 | sort | uniq -d | \
	  sed 's/$$/ is defined in two headers/' | grep .

lint-includes:
	$(call say,check the includes)$(PYTHON) config/check_includes.py

lint-python: $(VENV)/lint-requirements.txt
	$(if $(PYTHON_SOURCES),$(call say,ruff)$(VENV)/bin/ruff check -q $(PYTHON_SOURCES))
	$(if $(PYTHON_SOURCES),@$(VENV)/bin/ruff format -q --diff $(PYTHON_SOURCES))
	$(if $(strip $(TYPED)),$(call say,mypy)$(VENV)/bin/mypy $(TYPED))

format: $(VENV)/lint-requirements.txt
	$(if $(C_SOURCES),@$(CLANG_FORMAT) -i $(C_SOURCES))
	$(if $(PYTHON_SOURCES),@$(VENV)/bin/ruff format -q $(PYTHON_SOURCES))

# A stamp for each folder that has passed. Headers are read with the files that include them.
TIDY_FLAGS = $(call system_includes,$(shell $(CXX) -show 2>/dev/null))
TIDY_C = -x c -std=c99 -D_DEFAULT_SOURCE -Idht_lib/include -Idht_lib/src -Iinclude/library $(THEIR_CPPFLAGS)
TIDY_CXX = -x c++ -std=c++17 $(ENGINE_CPPFLAGS) $(EXODUS_CPPFLAGS) $(THEIR_CPPFLAGS) -Itest/unit
TIDY_INPUTS := .clang-tidy $(wildcard include/*/*.h include/*/*/*.h dht_lib/*/*.h test/unit/*/*.h)
lint-tidy: $(patsubst %,build/tidy/%passed,$(sort $(dir $(TIDIED))))

build/tidy/src/library/link/passed build/tidy/test/library/passed: $(LIB)/unpacked

.SECONDEXPANSION:
build/tidy/%/passed: $$(wildcard %/*.[Cc]) $(TIDY_INPUTS) | $(PHREEQCRM_LIB)
	$(call say,clang-tidy $*)CLANG_TIDY='$(CLANG_TIDY)' sh config/tidy.sh $* $(@D) \
	  $(TIDY_FLAGS) $(if $(filter %.c,$^),$(TIDY_C),$(TIDY_CXX)) && touch $@
