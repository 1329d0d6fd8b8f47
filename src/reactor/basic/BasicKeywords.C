#include "reactor/basic/BasicKeywords.h"

#include <set>
#include <sstream>

namespace poet::basic
{
namespace
{
std::set<std::string>
wordsOf(const char * text)
{
  std::set<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;)
    words.insert(word);
  return words;
}

std::map<std::string, Signature>
allFunctions()
{
  using Kind = Expression::Kind;
  constexpr bool number = false, text = true;
  std::map<std::string, Signature> functions;
  const auto add = [&](Kind kind, bool result, const char * arguments, const char * names)
  {
    for (const auto & name : wordsOf(names))
      functions[name] = {kind, arguments, result, Op::Move, name};
  };

  for (const auto & [name, op] : std::map<std::string, Op>{{"ABS", Op::Abs},
                                                           {"ARCTAN", Op::Arctan},
                                                           {"CEIL", Op::Ceil},
                                                           {"COS", Op::Cos},
                                                           {"EXP", Op::Exp},
                                                           {"FLOOR", Op::Floor},
                                                           {"LOG", Op::Log},
                                                           {"LOG10", Op::Log10},
                                                           {"SGN", Op::Sign},
                                                           {"SIN", Op::Sin},
                                                           {"SQR", Op::Square},
                                                           {"SQRT", Op::SquareRoot},
                                                           {"TAN", Op::Tan}})
    functions[name] = {Kind::Operation, "n", number, op, name};

  add(Kind::Function, number, "", "M M0");
  add(Kind::Function, number, "i", "PARM");
  add(Kind::Function, number, "(|i*", "EXISTS GET");
  add(Kind::Function, number, "(t", "CALC_VALUE MEANG RATE_HERMANSKA RATE_PK RATE_SVD");
  add(Kind::Function, number, "t", "ASC LEN VAL");
  add(Kind::Function, number, "(tt", "INSTR");
  add(Kind::Function, text, "", "EOL$ EOL_NOTAB$ NO_NEWLINE$");
  add(Kind::Function, text, "i", "CHR$");
  add(Kind::Function, text, "(t", "LTRIM RTRIM TRIM");
  add(Kind::Function, text, "(ti", "PAD");
  add(Kind::Function, text, "(ti|i", "MID$");

  // Texts that only PHREEQC knows
  add(Kind::Cell, text, "", "DESCRIPTION TITLE");
  add(Kind::Cell, text, "n", "STR$");
  add(Kind::Cell, text, "(nnn", "STR_E$ STR_F$");
  add(Kind::Cell, text, "(|i*", "GET$");
  add(Kind::Cell, text, "(t", "ISO_UNIT KINETICS_FORMULA PHASE_FORMULA");

  add(Kind::Cell,
      number,
      "",
      "ALK APHI CELL_NO CELL_PORE_VOLUME CELL_POROSITY CELL_SATURATION CELL_VOLUME CHARGE_BALANCE "
      "CURRENT_A DEBYE_LENGTH DH_A DH_AV DH_B DIST EPS_R GAS_P GAS_VM ITERATIONS KAPPA KIN_TIME MU "
      "OSMOTIC PERCENT_ERROR POT_V PRESSURE QBRN RHO RHO_0 RXN SC SIM_NO SIM_TIME SOLN_VOL STEP_NO "
      "TC TIME TK TOTAL_TIME TRANSPORT_CELL_NO VELOCITY_X VELOCITY_Y VELOCITY_Z VISCOS VISCOS_0");
  add(Kind::Cell,
      number,
      "t",
      "ACT DELTA_H_PHASE DELTA_H_SPECIES DH_A0 DH_BDOT DIFF_C EQUI EQUI_DELTA F_VISC GAMMA GAS GFW "
      "ISO KIN KIN_DELTA LA LG LK_NAMED LK_PHASE LK_SPECIES LM MCD_JCONC MCD_JTOT MISC1 MISC2 MOL "
      "PHASE_VM PR_P PR_PHI SI SR S_S TOT TOTMOLE T_SC VM");
  add(Kind::Cell, number, "(t", "SYS");
  add(Kind::Cell, number, "(t|t", "EDL SUM_GAS SUM_SPECIES SUM_S_S SURF");
  add(Kind::Cell, number, "i", "GET_POR");
  add(Kind::Cell, number, "(nnt", "CALLBACK");
  add(Kind::Cell, number, "(nnnnnn", "SA_DECLERCQ");

  // These fill variables or change PHREEQC's own state
  add(Kind::Unsupported,
      number,
      "",
      "ADD_HEADING EDL_SPECIES EQ_FRAC EQUIV_FRAC LIST_S_S PEEK PHASE_EQUATION PHASE_EQUATION$ "
      "SETDIFF_C SPECIES_EQUATION SPECIES_EQUATION$ SPECIES_FORMULA SPECIES_FORMULA$");

  for (const auto & [other, name] :
       std::map<std::string, std::string>{{"KINETICS_FORMULA$", "KINETICS_FORMULA"},
                                          {"PAD$", "PAD"},
                                          {"PHASE_FORMULA$", "PHASE_FORMULA"},
                                          {"POREVOLUME", "CELL_PORE_VOLUME"},
                                          {"TOTMOL", "TOTMOLE"},
                                          {"TOTMOLES", "TOTMOLE"}})
    functions[other] = functions.at(name);
  return functions;
}
} // namespace

const Signature *
findFunction(const std::string & word)
{
  static const auto functions = allFunctions();
  const auto found = functions.find(word);
  return found == functions.end() ? nullptr : &found->second;
}

bool
isKeyword(const std::string & word)
{
  static const auto others = wordsOf(
      "AND BYE CHANGE_POR CHANGE_SURF DATA DEL DIM ELSE END ERASE FOR GOSUB GOTO GOTOXY GRAPH_SY "
      "GRAPH_X GRAPH_Y IF INPUT LET LIST LOAD MERGE MOD NEW NEXT NOT ON OR PLOT_XY POKE PRINT "
      "PUNCH PUT PUT$ QUIT READ REM RENUM RESTORE RETURN RUN SAVE STEP STOP THEN TO WEND WHILE "
      "XOR");
  return others.count(word) || findFunction(word);
}
} // namespace poet::basic
