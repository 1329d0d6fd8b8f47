# Builds PhreeqcRM's C++ library into PREFIX: include/, lib/ and database/.
#
# Its sources are compiled in a few large units, which halves the time and lets the compiler inline
# across files. Code that no solve runs is optimised less.

HERE := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
PYTHON ?= python3
WORK := $(PREFIX)/work
PACKAGE := $(WORK)/phreeqcrm-0.0.20.tar.gz
SOURCE := $(WORK)/source
PATCHES := $(HERE)/speed.patch $(HERE)/limits.patch $(HERE)/valences.patch
ADDITIONS := $(HERE)/Shortcuts.h $(HERE)/ExchangedIon.h

UNITS := solver basic reactants readers batch integrator module columns
solver := model.cpp prep.cpp cl1.cpp step.cpp mainsubs.cpp kinetics.cpp gases.cpp integrate.cpp \
  pitzer.cpp sit.cpp utilities.cpp structures.cpp parse.cpp phqalloc.cpp
basic := basicsubs.cpp PBasic.cpp
reactants := NameDouble.cxx NumKeyword.cxx Solution.cxx Exchange.cxx ExchComp.cxx GasComp.cxx \
  GasPhase.cxx KineticsComp.cxx cxxKinetics.cxx PPassemblage.cxx PPassemblageComp.cxx SS.cxx \
  SSassemblage.cxx SScomp.cxx Surface.cxx SurfaceCharge.cxx SurfaceComp.cxx Use.cpp Utils.cxx \
  PHRQ_base.cxx cvdense.cpp
readers := read.cpp readtr.cpp ReadClass.cxx spread.cpp tidy.cpp Parser.cxx Keywords.cpp \
  PHRQ_io.cpp PHRQ_io_output.cpp input.cpp isotopes.cpp pitzer_structures.cpp Phreeqc.cpp \
  cxxMix.cxx Dictionary.cpp dumper.cpp ISolution.cxx ISolutionComp.cxx Pressure.cxx Reaction.cxx \
  runner.cpp SelectedOutput.cpp Serializer.cxx SolutionIsotope.cxx StorageBin.cxx \
  StorageBinList.cpp System.cxx Temperature.cxx UserPunch.cpp print.cpp
batch := advection.cpp inverse.cpp tally.cpp transport.cpp
integrator := dense.cpp smalldense.cpp nvector.cpp nvector_serial.cpp \
  sundialsmath.cpp cvode.cpp
module := IPhreeqc.cpp IPhreeqcPhast.cxx
columns := Var.c CSelectedOutput.cpp thread.h

# No contraction to fused multiply-adds: results must not depend on the processor
FLAGS := -std=c++17 -w -fPIC -fno-semantic-interposition -fno-math-errno -ffp-contract=off \
  -DNDEBUG -DSWIG_SHARED_OBJ -DUSE_PHRQ_ALLOC -I$(SOURCE)
OPTIMISE := -O3
$(WORK)/reactants.o: OPTIMISE := -O2
$(WORK)/readers.o $(WORK)/batch.o $(WORK)/module.o $(WORK)/columns.o: OPTIMISE := -O1

.DELETE_ON_ERROR:

$(PREFIX)/lib/libPhreeqcRM.a: $(UNITS:%=$(WORK)/%.o)
	mkdir -p $(@D)
	rm -f $@.new
	$(AR) rcs $@.new $^
	mv $@.new $@

# Many of the sources have a table of the same name
$(WORK)/%.o: $(WORK)/unpacked
	printf '#define temp_vopts options_%s\n#include "%s"\n#undef temp_vopts\n' \
	  $(foreach file,$($*),$(basename $(file)) $(file)) > $(WORK)/$*.cpp
	$(CXX) $(FLAGS) $(OPTIMISE) -c $(WORK)/$*.cpp -o $@

# POET drives the solver itself, so its members are made public; dumps keep every digit
$(WORK)/unpacked: $(PACKAGE) $(PATCHES) $(ADDITIONS) $(HERE)/build.mk
	rm -rf $(SOURCE) $(WORK)/package
	mkdir -p $(SOURCE) $(WORK)/package $(PREFIX)/include $(PREFIX)/database
	tar -xzf $< -C $(WORK)/package --strip-components=1 --no-same-owner
	find $(WORK)/package/src -type f -name '*.[ch]*' -exec cp {} $(SOURCE) \;
	cp $(WORK)/package/irm_dll_export.h.in $(SOURCE)/irm_dll_export.h
	cp $(ADDITIONS) $(SOURCE)
	for patch in $(PATCHES); do patch -s -p1 -d $(SOURCE) < $$patch || exit 1; done
	sed -i 's/^protected:/public:/' $(SOURCE)/Phreeqc.h
	sed -i 's/precision(DBL_DIG - 1)/precision(DBL_DIG + 2)/' $(SOURCE)/*.cxx
	cp $(SOURCE)/*.h $(SOURCE)/*.h[px][px] $(PREFIX)/include
	cp $(WORK)/package/database/*.dat $(PREFIX)/database
	cp $(WORK)/package/LICENSE $(PREFIX)
	rm -rf $(WORK)/package
	touch $@

$(PACKAGE):
	$(PYTHON) $(HERE)/download.py $@ $(ARCHIVE)
