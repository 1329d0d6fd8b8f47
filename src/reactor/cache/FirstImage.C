#include "reactor/cache/FirstImage.h"

#include "parallel/Collective.h"
#include "reactor/cache/Image.h"
#include "reactor/cache/Record.h"
#include "reactor/cache/Table.h"

#include <algorithm>

namespace poet
{
std::vector<double>
recordsOfFirstImages(MPI_Comm comm,
                     const std::vector<std::string_view> & images,
                     const StateLayout & layout,
                     const std::vector<std::string> & reported)
{
  constexpr std::size_t array_of_records = 5;
  const Record record(layout);
  const std::size_t states = record.question + record.state, width = states + reported.size();
  const Table reader(comm, {}, 0, width * sizeof(double));
  std::vector<double> stored, records;
  together(comm,
           [&]
           {
             for (const std::string_view image : images)
               reader.appendValues(Image(image).bytes(array_of_records), width, stored);
           });

  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < layout.firstGuess(); ++i)
    places.push_back(std::find(reported.begin(), reported.end(), layout.reported[i].name) -
                     reported.begin());
  // Answers that lack a value of this run cannot serve it
  if (std::count(places.begin(), places.end(), reported.size()) > 0)
    return {};
  for (std::size_t at = 0; at < stored.size(); at += width)
  {
    records.insert(records.end(), &stored[at], &stored[at] + states);
    for (const std::size_t place : places)
      records.push_back(stored[at + states + place]);
  }
  return records;
}
} // namespace poet
