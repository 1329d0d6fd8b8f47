# make dependencies    installs Debian's packages for the build
# make example         the 2D dolomite example, and a picture of it
# make test            all short tests; TESTS='mesh input' picks some by the start of their names
# make verify          the long tests too
# make bench           the benchmarks
# make doc             renews the input reference in doc/input.md
# make library         see library.mk
# make lint            see lint.mk
# make install, dist   see install.mk
#
# The tasks that install packages then start make anew, so that it finds them.

.PHONY: dependencies example doc test test-programs verify bench venv

PYTHON ?= python3
MPIEXEC ?= mpiexec
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) --no-print-directory

# Python packages go to an environment of the project's own
VENV ?= build/venv
$(VENV)/bin/python3:
	$(PYTHON) -m venv $(VENV)
define pip_install
$(call say,install the Python packages of $<)$(VENV)/bin/python3 -m pip install -q \
  --disable-pip-version-check -r $< && cp $< $@
endef
$(VENV)/test-requirements.txt: test/requirements.txt | $(VENV)/bin/python3
	$(pip_install)
venv: $(VENV)/test-requirements.txt

dependencies:
	@sh config/install-packages.sh build

EXAMPLE := examples/dolomite_2d/input
example: export OMPI_ALLOW_RUN_AS_ROOT = 1
example: export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
example: export OMPI_MCA_rmaps_base_oversubscribe = 1
example: export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe
example: dependencies
	@$(MAKE) $(PARALLEL) venv poet-opt
	$(MPIEXEC) -n 2 ./poet-opt -i $(EXAMPLE).i
	PYTHONPATH=scripts $(VENV)/bin/python3 -m poet_tools plot $(EXAMPLE)_out Dolomite \
	  --step 50 100 200 -o $(EXAMPLE)_out_Dolomite.png
	@echo 'The results are $(EXAMPLE)_out*: see _out_Dolomite.png, or open _out.xmf in ParaView.'

test-programs:
	@sh config/install-packages.sh build test
	@$(MAKE) $(PARALLEL) venv poet-opt unit library python-package

test: test-programs
	@$(VENV)/bin/python3 test/run.py $(TESTS)

verify: test-programs
	$(if $(TESTS),,$(MAKE) -C dht_lib MPICC='$(CC)' verify)
	@$(VENV)/bin/python3 test/run.py --heavy $(TESTS)

bench: dependencies
	@$(MAKE) $(PARALLEL) venv poet-opt
	PYTHONPATH=scripts:test $(VENV)/bin/python3 bench/main.py $(BENCH)

doc: poet-opt
	$(PYTHON) doc/input_reference.py ./poet-opt

include config/library.mk config/lint.mk config/install.mk
