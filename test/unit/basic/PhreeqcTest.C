// Compiled programs against PHREEQC's interpreter

#include "basic/Interpreter.h"
#include "basic/Programs.h"

#include <cmath>
#include <random>

namespace poet::test
{
namespace
{
using Programs = std::map<std::string, std::string>;

class RandomExpressions
{
public:
  std::string draw(int depth)
  {
    if (depth == 0)
      return pick({"0", "1", "2", "3", "0.5", "1.7", "0.31", "x", "y", "-x", "TC", "unset"});
    switch (_random() % 5)
    {
      case 0:
        return "(" + draw(depth - 1) + ")";
      case 1:
      {
        const std::string function = pick({"-",
                                           "NOT",
                                           "ABS",
                                           "SGN",
                                           "SQR",
                                           "SQRT",
                                           "EXP",
                                           "LOG",
                                           "LOG10",
                                           "FLOOR",
                                           "CEIL",
                                           "ARCTAN"});
        return function + " " + draw(depth - 1);
      }
      default:
      {
        std::string text = draw(depth - 1);
        text += " " + pick({"+",   "-",   "*",  "/",   "^", "+",  "-", "*",  "/", "^",
                            "MOD", "AND", "OR", "XOR", "<", "<=", "=", "<>", ">", ">="}) +
                " ";
        return text + draw(depth - 1);
      }
    }
  }

private:
  std::string pick(const std::vector<std::string> & words)
  {
    return words[_random() % words.size()];
  }

  std::mt19937 _random{1};
};

class BasicAndPhreeqc : public BasicRates
{
protected:
  /// What a program PUNCHes in PHREEQC
  std::vector<double>
  interpret(const std::string & text, std::size_t count, const Programs & callable)
  {
    std::string file = "CALCULATE_VALUES\n";
    for (const auto & [name, program] : callable)
      file += name + "\n-start\n" + program + "\n-end\n";
    file += "SELECTED_OUTPUT 1; -reset false\nUSER_PUNCH 1\n-headings";
    for (std::size_t i = 0; i < count; ++i)
      file += " column" + std::to_string(i);
    file += "\n-start\n" + text + "\n-end\n" + _solution;
    load("minimum.dat");
    run(file);
    std::vector<double> values;
    worker().punch([&](int, const char *, std::optional<double> value)
                   { values.push_back(value.value_or(NAN)); });
    return values;
  }

  /// PHREEQC gives the inputs too
  void expectSameValues(const std::vector<std::string> & expressions, const Programs & callable)
  {
    std::string text = "1 x = TC / 19 : y = -TC / 11\n";
    int line = 1;
    for (const auto & expression : expressions)
      text += std::to_string(++line) + " PUNCH " + expression + "\n";
    Basic basic({{"USER_PUNCH", text, "", {}}}, {callable, {}, {}});
    for (const auto & [function, names, numbers] : basic.inputs())
    {
      const std::string arguments = names.empty() ? "" : "(\"" + join(names, "\", \"") + "\")";
      text += std::to_string(++line) + " PUNCH " + function + arguments + "\n";
    }
    const auto expected = interpret(text, line - 1, callable);
    ASSERT_FALSE(expected.empty());
    ASSERT_EQ(basic.run(expected.data() + expressions.size(), false), Basic::Status::Done);
    for (std::size_t i = 0; i < expressions.size(); ++i)
      EXPECT_NEAR(basic.punched(0).at(i), expected[i], 1e-12 * std::abs(expected[i]))
          << expressions[i];
  }

  std::string _solution = "SOLUTION 1";
};
} // namespace

TEST_F(BasicAndPhreeqc, AgreeOnTheExamples)
{
  // As CALCULATE_VALUES, each has its own lines and variables, and all need only one file
  Programs callable = example_callables;
  std::string text = "1 SAVE 0\n";
  std::vector<std::pair<double, std::string>> expected;
  for (std::size_t i = 0; i < examples.size(); ++i)
  {
    const std::string name = "example" + std::to_string(i);
    callable[name] = "1 SAVE 0;" + examples[i].text;
    text += std::to_string(i + 2) + " x = CALC_VALUE(\"" + name + "\")\n";
    for (const double value : examples[i].punched)
      expected.emplace_back(value, examples[i].text);
  }
  const auto values = interpret(text, expected.size(), callable);
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(values[i], expected[i].first, 1e-12) << expected[i].second;
}

TEST_F(BasicAndPhreeqc, AgreeOnErrors)
{
  EXPECT_EQ(interpret("1 PUNCH 1", 1, {}).size(), 1u);
  for (const auto & text : faulty_programs)
    EXPECT_THROW(interpret("1 PUNCH 1;" + text, 1, {}), Error) << text;
}

TEST_F(BasicAndPhreeqc, AgreeOnRandomExpressions)
{
  RandomExpressions random;
  std::vector<std::string> expressions;
  // An error or an infinite column would cost PHREEQC's whole row
  while (expressions.size() < 1000)
  {
    const std::string expression = random.draw(1 + expressions.size() % 4);
    Basic basic = compiled("1 x = TC / 19 : y = -TC / 11; 2 PUNCH " + expression);
    if (basic.run(inputsOf(basic, {{"TC", 25.3}}).data(), false) == Basic::Status::Done &&
        std::isfinite(basic.punched(0)[0]))
      expressions.push_back(expression);
  }
  _solution += "; temp 25.3";
  expectSameValues(expressions, {});
}
} // namespace poet::test
