#include "output/Snapshot.h"

#include "model/Text.h"
#include "output/Escaping.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <map>
#include <sstream>

namespace poet
{
namespace
{
constexpr std::int64_t snapshot_version = 1;

std::string
pathOf(const SnapshotField & field)
{
  return "/fields/" + datasetName(field.name);
}

std::string
dataItem(const char * type,
         std::int64_t rows,
         int columns,
         const std::string & file,
         const std::string & array)
{
  std::ostringstream xml;
  xml << R"(<DataItem Format="HDF" NumberType=")" << type << R"(" Precision="8" Dimensions=")"
      << rows << (columns > 0 ? " " + std::to_string(columns) : "") << R"(">)"
      << xmlEscaped(files::nameOf(file) + ":" + array) << "</DataItem>";
  return xml.str();
}
} // namespace

void
writeSnapshot(MPI_Comm comm,
              const std::string & path,
              const Snapshot & snapshot,
              const FileOrder & order,
              const std::function<std::vector<double>(const std::string &)> & values,
              unsigned int compression)
{
  Hdf5Writer file(comm, path, compression);
  file.attribute("/", "format_version", snapshot_version);
  file.attribute("/", "step", snapshot.step);
  file.attribute("/", "time", snapshot.time);
  std::int64_t place = 0;
  for (const auto & field : snapshot.fields)
  {
    const auto array = pathOf(field);
    file.array(array, order.toFile(values(field.name)));
    file.attribute(array, "name", printable(field.name));
    file.attribute(array, "units", printable(field.units));
    file.attribute(array, "kind", field.kind);
    file.attribute(array, "place", place++);
  }
  file.close();
}

Snapshot
describeSnapshot(const std::string & path)
{
  const Hdf5Reader file(path);
  std::map<std::int64_t, SnapshotField> fields;
  for (const auto & name : file.names("/fields"))
  {
    const auto array = "/fields/" + name;
    fields[file.integer(array, "place")] = {
        file.text(array, "name"), file.text(array, "units"), file.text(array, "kind")};
  }
  Snapshot snapshot{file.integer("/", "step"), file.real("/", "time"), {}};
  for (const auto & placed : fields)
    snapshot.fields.push_back(placed.second);
  return snapshot;
}

std::string
xdmfGrid(const RunFiles & run, const MeshExtent & mesh, const Snapshot & snapshot)
{
  std::ostringstream xml;
  xml << R"(  <Grid Name="step_)" << snapshot.step << R"(" GridType="Uniform">)" << '\n'
      << R"(   <Time Value=")" << numberText(snapshot.time) << "\"/>\n"
      << R"(   <Topology TopologyType=")" << mesh.topology << R"(" NumberOfElements=")"
      << mesh.cells << (mesh.topology == "Polyline" ? R"(" NodesPerElement="2">)" : R"(">)")
      << (mesh.mixed > 0 ? dataItem("Int", mesh.mixed, 0, run.mesh(), "/mixed")
                         : dataItem("Int", mesh.cells, mesh.corners, run.mesh(), "/corners"))
      << "</Topology>\n"
      << R"(   <Geometry GeometryType="XYZ">)"
      << dataItem("Float", mesh.vertices, 3, run.mesh(), "/vertices") << "</Geometry>\n";
  for (const auto & field : snapshot.fields)
    xml << R"(   <Attribute Name=")" << xmlEscaped(field.name)
        << R"(" AttributeType="Scalar" Center="Cell">)"
        << dataItem("Float", mesh.cells, 0, run.snapshot(snapshot.step), pathOf(field))
        << "</Attribute>\n";
  xml << "  </Grid>\n";
  return xml.str();
}

std::string
xdmfSeries(const std::string & grids)
{
  return R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0"><Domain>
 <Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">
)" + grids +
         " </Grid>\n</Domain></Xdmf>\n";
}
} // namespace poet
