#pragma once

#include "reactor/basic/Basic.h"

#include <string>
#include <vector>

namespace poet::test
{
/// A program and what it PUNCHes
struct Example
{
  std::string text;
  std::vector<double> punched;
};

/// CALCULATE_VALUES for the examples
inline const std::map<std::string, std::string> example_callables{
    {"Twice", "10 n = n + 2; 20 SAVE n * GET(70)"},
    {"Nested", "10 PUT(5, 70); 20 FOR i = 1 TO 9; 30 SAVE CALC_VALUE(\"twice\") + i : END"}};

/// One for each feature of the language. They hold at 25 C, in PHREEQC too.
inline const std::vector<Example> examples{
    {"10 PUNCH 1 + 2 * 3, (1 + 2) * [3], 7 - 2 - 1, 8 / 4 / 2, 1.5e1, .5", {7, 9, 4, 1, 15, 0.5}},
    {"10 PUNCH -2^2, 0 - 2^2, 2^3^2, 2^-1, (-2)^3, 0^0, 0^-1", {4, -4, 512, 0.5, -8, 0, 0}},
    {"10 z = TC - 25 : PUNCH z^0, z^-1, 1 / z, (z - 2)^3, (z + 4)^0.5, 10^(z + 2), TC^2, TC^1",
     {0, 0, 0, -8, 2, 100, 625, 25}},
    {"10 PUNCH 1 / 0, 7 MOD 4, -7 MOD 4, 7.5 MOD -2, 0 MOD 0, TC MOD 7", {0, 3, -3, 1.5, 0, 4}},
    {"10 PUNCH LOG(0) < -1e308, SQRT(-1) = SQRT(-1), SQRT(-TC) <> 1", {1, 0, 0}},
    {"10 IF SQRT(-TC) THEN PUNCH 1 ELSE PUNCH 2", {1}},
    {"10 PUNCH 6.9 AND 3, 0.9 OR 4, 6 XOR 3, NOT 0, NOT 1.6, -1.9 AND 7, 1 OR 2 AND 4",
     {2, 4, 5, -1, -3, 7, 1}},
    {"10 PUNCH 1 < 2, 2 <= 2, 1 > 2, 1 >= 2, 1 <> 2, 3 > 2 > 1, 1 + 1 = 2", {1, 1, 0, 0, 1, 0, 1}},
    {"10 PUNCH SQR(3), SQRT 16, ABS -2, SGN(-TC), FLOOR(-1.5), CEIL(1.5), LOG10(100)^2",
     {9, 4, 2, -1, -2, 2, 4}},
    {"10 PUNCH EXP(LOG(3)), SIN(0), COS(0), TAN(ARCTAN(2))", {3, 0, 1, 2}},
    {"10 Abc = aBC + 1 : LET b = 2 :: pUnCh ABC, b, unset", {1, 2, 0}},
    {"10 a2345678901234567890x = 3 : PUNCH a2345678901234567890y", {3}},
    {"30 PUNCH 3; 10 PUNCH 1; 20 PUNCH 9; 20 PUNCH 2; 40 PUNCH 4; 40", {1, 2, 3}},
    {"10 REM it's (open : PUNCH 9; 20 PRINT TC, \"a\" : PUNCH 1 : END : PUNCH 2", {1}},
    {"10 IF TC > 20 THEN PUNCH 1 : PUNCH 2 ELSE PUNCH 3 : PUNCH 4", {1, 2}},
    {"10 IF TC < 20 THEN PUNCH 1 : PUNCH 2 ELSE PUNCH 3 : PUNCH 4", {3, 4}},
    {"10 IF TC THEN IF TC < 0 THEN PUNCH 1 ELSE PUNCH 2 ELSE PUNCH 3", {2}},
    {"10 IF TC < 0 THEN IF TC THEN PUNCH 1 ELSE PUNCH 2 ELSE PUNCH 3", {3}},
    {"10 IF TC < 0 THEN 20 ELSE 30; 20 PUNCH 2; 30 PUNCH 3", {3}},
    {"10 a = 1 : IF TC > 0 THEN b = 2 : a = 3; 20 IF TC < 0 THEN c = 4; 30 PUNCH a, b, c",
     {3, 2, 0}},
    {"10 n = 20 : GOTO n + 10; 20 PUNCH 2; 30 PUNCH 3", {3}},
    {"10 GOSUB 50 : GOSUB 50 : END; 50 FOR i = 1 TO 5 : n = n + 1 : PUNCH n : RETURN", {1, 2}},
    {"10 FOR i = 0 TO 3 : ON i GOTO 30, 40; 20 PUNCH 0; 30 PUNCH 1; 40 NEXT", {0, 1, 1, 0, 1}},
    {"10 ON TC - 23 GOSUB 20, 30 : PUNCH 1 : END; 20 PUNCH 2; 30 PUNCH 3 : RETURN", {3, 1}},
    {"10 FOR i = 1 TO 2 : FOR j = 5 TO 1 STEP -3 : PUNCH i * j : NEXT j : NEXT i : PUNCH i",
     {5, 2, 10, 4, 3}},
    {"10 FOR i = 2 TO 1; 20 FOR j = 1 TO 2 : PUNCH 9 : NEXT j; 30 NEXT i : PUNCH i", {2}},
    {"10 FOR i = 30 TO TC STEP 22 - TC : PUNCH i : NEXT", {30, 27}},
    {"10 FOR i = 1 TO 2 : FOR j = 1 TO 9; 20 IF j = 2 THEN 40; 30 NEXT j; 40 PUNCH j : NEXT i",
     {2, 2}},
    {"10 WHILE n < TC : n = n + 10 : WEND : PUNCH n; 20 WHILE 0; 30 PUNCH 9; 40 WEND", {30}},
    {"10 WHILE : n = n + 1 : WEND n > 2 : PUNCH n", {3}},
    {"10 DIM a(2, 3), b(1); 20 a(1, 3) = 4 : a(2, 0) = TC : c(10) = 6; "
     "30 PUNCH a(0.6, 3), a(TC - 23, 0), b(1), c(10); 40 ERASE a : DIM a(1) : PUNCH a(1)",
     {4, 25, 0, 6, 0}},
    {"10 DATA 1, 2 * x; 20 x = 3 : READ a, b, c; 30 DATA 7; 40 RESTORE 30 : READ d; "
     "50 RESTORE : READ e : PUNCH a, b, c, d, e",
     {1, 6, 7, 7, 1}},
    {"10 PUT(TC, 1, 2) : PUNCH GET(1, 2), GET(1), EXISTS(1, 2), EXISTS(2, 1)", {25, 0, 1, 0}},
    {"10 FOR i = 1 TO 3 : k = i + 10 : PUT(i * TC, k) : NEXT : PUNCH GET(11), GET(13)", {25, 75}},
    {"10 PUT(1, 70) : PUNCH GET(70) + CALC_VALUE(\"Nested\") + GET(70), CALC_VALUE(\"Twice\")",
     {17, 10}},
    {"10 PUNCH CALC_VALUE(\"undefined\")", {-9999.999}},
    {"10 a$ = \" Cal\" + 'cite ' : b$ = TRIM(a$); "
     "20 PUNCH LEN(a$), LEN(b$), LEN(LTRIM(a$)), LEN(RTRIM(a$)), INSTR(b$, \"ci\"), LEN(c$)",
     {9, 7, 8, 8, 4, 0}},
    {"10 PUNCH MID$(\"abcd\", 2, 2) = \"bc\", ASC(CHR$(65)), VAL(\"1.5\"), \"a\" < \"b\", "
     "LEN(PAD(\"a\", 4)), MID$(\"abc\", 3) = \"c\"",
     {1, 65, 1.5, 1, 4, 1}},
    {"10 DATA \"a\", \"bbb\"; 20 FOR i = 1 TO 2 : READ n$(i) : NEXT; "
     "30 FOR j = 2 TO 1 STEP -1 : PUNCH LEN(n$(j)) : NEXT",
     {3, 1}},
    {"10 IF TC > 0 THEN a$ = \"ab\" ELSE a$ = \"c\"; 20 PUNCH LEN(a$)", {2}},
    {"10 PUNCH 1 : IF TC > 0 THEN END; 20 this is no BASIC", {1}}};

/// Programs that raise an error at 25 C, in PHREEQC too
inline const std::vector<std::string> faulty_programs{"10 PUNCH (-2)^0.5",
                                                      "10 PUNCH (-TC)^0.5",
                                                      "10 unused = (-TC)^1.5",
                                                      "10 GOTO 20",
                                                      "10 RETURN",
                                                      "10 NEXT",
                                                      "10 WEND",
                                                      "10 READ a",
                                                      "10 a(TC) = 1",
                                                      "10 DIM a(2) : DIM a(2)",
                                                      "10 DIM a(2) : PUNCH a",
                                                      "10 a = \"text\"",
                                                      "10 a = 1 REM no colon",
                                                      "10 IF TC PUNCH 1",
                                                      "10 PUNCH PARM(0)"};

/// The value of each input, by its function and first name, such as "MOL Na+"
inline std::vector<double>
inputsOf(const Basic & basic, const std::map<std::string, double> & values)
{
  std::vector<double> inputs;
  for (const auto & input : basic.inputs())
    inputs.push_back(values.at(input.function + (input.names.empty() ? "" : " " + input.names[0])));
  return inputs;
}

inline Basic
compiled(const std::string & text)
{
  return Basic({{"USER_PUNCH", text, "", {}}}, {example_callables, {}, {}});
}
} // namespace poet::test
