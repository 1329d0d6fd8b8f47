#include "site/CsvColumn.h"

#include "model/Error.h"
#include "parallel/Shares.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>

namespace poet
{
namespace
{
template <typename T>
void
gather(std::vector<T> & values)
{
  const Shares shares(MPI_COMM_WORLD, values.size());
  std::vector<int> all(shares.total());
  std::iota(all.begin(), all.end(), 0);
  values = shares.fetch(all, values);
}

/// The ranks share the reading of equal copies, and each then gets all rows
CsvColumn
readText(const std::string & text, const std::string & name = "porosity")
{
  struct File
  {
    ~File() { std::remove(path.c_str()); }
    std::string path = testing::TempDir() + "column" + std::to_string(getpid()) + ".csv";
  } file;
  std::ofstream(file.path, std::ios::binary) << text;
  auto table = readCsvColumn(MPI_COMM_WORLD, file.path, name, {"porosity", "a fraction", {"-"}});
  gather(table.values);
  gather(table.lines);
  for (auto & along : table.coordinates)
    gather(along);
  return table;
}

std::string
utf16(const std::string & ascii)
{
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii)
    bytes += {letter, '\0'};
  return bytes;
}

TEST(CsvColumn, QuotedLinesAreNoRowsWhereverTheRanksPartTheFile)
{
  for (std::string note = "a"; note.size() < 60; note += "\r\n0.9,\"\"b")
  {
    const auto breaks = static_cast<int>(std::count(note.begin(), note.end(), '\n'));
    const auto table = readText("porosity,note\r\n0.25,\"" + note + "\"\r\n0.5,\"" + note + "\"");
    EXPECT_EQ(table.values, (std::vector{0.25, 0.5}));
    EXPECT_EQ(table.lines, (std::vector{2, 3 + breaks}));
  }
}

TEST(CsvColumn, ReadsAsPeopleSave)
{
  for (const std::string & text : std::vector<std::string>{
           "k,porosity\n1e-13,0.25\n2e-13,0.5\n",
           "\xEF\xBB\xBFporosity,k\r\n0.25,1e-13\r\n0.5,2e-13",
           "k,porosity\r1e-13,0.25\r2e-13,0.5\r",
           "sep=;\nk;porosity\n1,5E-13;0,25\n2E-13;0,5\n",
           "k,porosity\n\"1,5E-13\",\"0,25\"\n2E-13,\"0,5\"\n",
           "porosity\n0,25\n0,5\n",
           "cell,porosity\n-,-\n1,0.25\n2,0.5\n",
           "Porosity (-)\n25%\n50 %\n",
           "Porosity of K\xF6ln, 2021;;\n;;\nzone;Porosity;\n;[-];\nA;0,25;\n;;\nB;0,5;\n",
           "2021 survey\n\nk | porosity\n1 | .25\n2 | +5e-1\n",
           "# k porosity\n  1e-13   2.5D-01\n2e-13\t0.5 \n",
           "cell,porosity\n# porosity from logs\n1,0.25\n# deeper, \"wet\n2,0.5\n\n\n",
           "note,porosity\n\"a, \"\"b\"\"\nc\",0.25\n5\" core,0.5\n",
           utf16("k\tporosity\r\n\t0,25\r\n1\t0,5\r\n")})
    EXPECT_EQ(readText(text).values, (std::vector{0.25, 0.5})) << text;
}

TEST(CsvColumn, KeepsLinesAndGaps)
{
  const auto column = readText("Title\n\nnote,porosity\n\"a\nb\",0.1\n\nc,\nd,NaN\n");
  EXPECT_EQ(column.lines, (std::vector{4, 7, 8}));
  EXPECT_EQ(column.values[0], 0.1);
  EXPECT_TRUE(std::isnan(column.values[1]) && std::isnan(column.values[2]));
}

TEST(CsvColumn, GivesCoordinatesInMetres)
{
  for (const char * text : {"x,y,porosity\n2,0.5,0.1\n",
                            "Y [cm];porosity;X (km)\n50;0,1;0,002\n",
                            "cell,x_coord,y_mm,porosity\n7,2,500,0.1\n",
                            "Easting,Northing,porosity\nm,cm,-\n2,50,0.1\n",
                            "porosity,\"Points:0\",\"Points:1\",year\n0.1,2,0.5,2021\n"})
    EXPECT_EQ(readText(text).coordinates, (std::array<std::vector<double>, 3>{{{2}, {0.5}, {}}}))
        << text;
}

TEST(CsvColumn, RefusesWhatIsUnclear)
{
  for (const auto & [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {std::string("PK\3\4\0", 5), "Save a spreadsheet as CSV"},
           {"0.25\n0.5\n", "no header line that names a column 'porosity'"},
           {"x,porosty\n1,0.25\n", "Did you mean 'porosty'?"},
           {"porosity,Porosity\n0.1,0.2\n", ":1: There are several columns"},
           {"x,porosity\n1,0,25\n",
            ":2: This row has 3 values, but the header has 2 names. Decimal"},
           {"porosity,x\n0.25,1\n0.2", ":3: This row has 1 values"},
           {"porosity;x\n1.000,5;1\n", ":2: '1.000,5' in the column 'porosity' is not a number"},
           {"porosity\n0.25\nhigh\n", ":3: 'high'"},
           {"porosity (%)\n0.5\n", ":1: The column 'porosity' is in (%)"},
           {"x;porosity\nm;vol-%\n1;0.5\n", ":2: The column 'porosity' is in vol-%"},
           {"x (deg),porosity\n1,0.5\n", ":1: The coordinate 'x (deg)' is in (deg)"},
           {"x,X,porosity\n1,2,0.5\n", ":1: There are several columns of the coordinate 'x'"},
           {"x,porosity\n1,0.5\n,0.5\n", ":3: This row has no coordinate 'x'"},
           {"cell,porosity\n1,0.1\n3,0.2\n2,0.3\n", ":3: 'cell' goes from 1 to 3"}})
    try
    {
      readText(text);
      ADD_FAILURE() << "accepted: " << text;
    }
    catch (const Error & error)
    {
      EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
    }
}
} // namespace
} // namespace poet
