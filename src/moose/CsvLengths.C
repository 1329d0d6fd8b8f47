#include "moose/CsvLengths.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include "CSV.h"
#include "MooseApp.h"

#include <filesystem>

namespace poet
{
CsvLengths
csvLengths(MooseApp & app)
{
  CsvLengths lengths;
  onRoot(app.comm().get(),
         [&]
         {
           for (FileOutput * csv : app.getOutputWarehouse().getOutputs<CSV>())
             if (const auto path = csv->filename(); files::isFile(path))
               lengths[files::nameOf(path)] = files::size(path);
         });
  return lengths;
}

void
restoreCsvLengths(MooseApp & app, const CsvLengths & lengths)
{
  onRoot(app.comm().get(),
         [&]
         {
           for (FileOutput * csv : app.getOutputWarehouse().getOutputs<CSV>())
           {
             const auto path = csv->filename();
             const auto stored = lengths.find(files::nameOf(path));
             std::error_code fault;
             if (stored != lengths.end() && files::isFile(path) &&
                 files::size(path) > stored->second)
               std::filesystem::resize_file(path, stored->second, fault);
             if (fault)
               throw Error("Cannot cut '" + path + "' back to the checkpoint: " + fault.message());
           }
         });
}
} // namespace poet
