#include "standalone/mesh/ExodusWriter.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "standalone/mesh/ExodusFile.h"
#include "standalone/mesh/ExodusLayout.h"
#include "storage/Files.h"

#include <algorithm>

namespace poet
{
ExodusWriter::ExodusWriter(MPI_Comm comm, const Mesh & mesh, std::string file, bool nodal)
  : _comm(comm),
    _name(std::move(file)),
    _nodal(nodal),
    _layout(std::make_unique<ExodusLayout>(comm, mesh, nodal))
{
}

ExodusWriter::~ExodusWriter() = default;

template <typename T, typename Put>
void
ExodusWriter::inTurn(const std::vector<T> & own, const Put & put) const
{
  constexpr int tag = 32002;
  constexpr std::size_t most_rows = 1 << 16;
  const Shares shares(_comm, own.size());
  for (std::size_t row = 0; row < shares.count() && rankOf(_comm) > 0; row += most_rows)
    MPI_Ssend(&own[row],
              asCount(std::min(most_rows, shares.count() - row) * sizeof(T)),
              MPI_BYTE,
              0,
              tag,
              _comm);

  std::exception_ptr failure;
  std::vector<T> piece;
  for (std::int64_t first = 0; first < shares.total() && rankOf(_comm) == 0;)
  {
    const int rank = shares.holderOf(first);
    const auto rows = std::min<std::int64_t>(most_rows, shares.endOf(rank) - first);
    piece.resize(rows);
    if (rank == 0)
      std::copy_n(&own[first], piece.size(), piece.begin());
    else
      MPI_Recv(
          piece.data(), asCount(rows * sizeof(T)), MPI_BYTE, rank, tag, _comm, MPI_STATUS_IGNORE);
    // After a failure the pieces are still received, or their ranks would wait for ever
    try
    {
      if (!failure)
        put(first, rows, piece.data());
    }
    catch (const std::exception &)
    {
      failure = std::current_exception();
    }
    first += rows;
  }
  together(_comm,
           [&]
           {
             if (failure)
               std::rethrow_exception(failure);
           });
}

void
ExodusWriter::create(const std::vector<std::string> & names)
{
  _fields = names;
  createFile(_name);
}

void
ExodusWriter::createFile(const std::string & path)
{
  onRoot(_comm,
         [&]
         {
           files::prepareFolder(files::folderOf(path));
           _file = std::make_unique<ExodusFile>(path, ExodusFile::Mode::Create);
           _file->check(ex_put_init(_file->id(),
                                    "POET",
                                    _layout->dimension,
                                    _layout->total_nodes,
                                    _layout->elements->total(),
                                    static_cast<int>(_layout->blocks.size()),
                                    0,
                                    static_cast<int>(_layout->side_sets.size())));
           _file->check(ex_put_coord_names(_file->id(), ExodusNames({"x", "y", "z"}).data()));
         });
  writeNodes();
  writeElements();
  writeSideSets();
  onRoot(_comm, [this] { defineVariables(); });
}

void
ExodusWriter::writeNodes()
{
  inTurn(_layout->points,
         [&](std::int64_t first, std::int64_t count, const Point * points)
         {
           std::array<std::vector<double>, 3> along;
           for (std::size_t axis = 0; axis < along.size(); ++axis)
             for (const Point * point = points; point < points + count; ++point)
               along[axis].push_back((*point)[axis]);
           _file->check(ex_put_partial_coord(
               _file->id(), first + 1, count, along[0].data(), along[1].data(), along[2].data()));
         });
}

void
ExodusWriter::writeElements()
{
  const auto define = [this]
  {
    for (const auto & block : _layout->blocks)
    {
      const Topology & topology = topologyOf(block.shape);
      const char * const type =
          _layout->isShell(block) ? "TRISHELL3" : topology.exodus_name.c_str();
      _file->check(ex_put_block(
          _file->id(), EX_ELEM_BLOCK, block.id, type, block.count, topology.corners, 0, 0, 0));
      _file->check(ex_put_name(_file->id(), EX_ELEM_BLOCK, block.id, block.name.c_str()));
    }
  };
  onRoot(_comm, define);

  const auto put =
      [this](std::int64_t first, std::int64_t count, const ExodusLayout::Element * piece)
  {
    std::vector<int> labels, nodes;
    _layout->forEachRun(
        first,
        count,
        [&](const ExodusLayout::Block & block, std::int64_t start, std::int64_t length)
        {
          nodes.clear();
          for (const auto * end = piece + length; piece < end; ++piece)
          {
            labels.push_back(piece->label);
            for (int corner = 0; corner < topologyOf(block.shape).corners; ++corner)
              nodes.push_back(piece->nodes[corner] + 1);
          }
          _file->check(
              ex_put_partial_elem_conn(_file->id(), block.id, start + 1, length, nodes.data()));
        });
    _file->check(ex_put_partial_id_map(_file->id(), EX_ELEM_MAP, first + 1, count, labels.data()));
  };
  inTurn(_layout->slab, put);
}

void
ExodusWriter::writeSideSets()
{
  const auto & sets = _layout->side_sets;
  onRoot(_comm,
         [&]
         {
           std::vector<std::string> names;
           for (const auto & set : sets)
           {
             _file->check(ex_put_set_param(_file->id(), EX_SIDE_SET, set.id, set.count, 0));
             names.push_back(set.name);
           }
           if (!names.empty())
             _file->check(ex_put_names(_file->id(), EX_SIDE_SET, ExodusNames(names).data()));
         });

  std::vector<std::int64_t> written(sets.size(), 0);
  const auto put = [&](std::int64_t, std::int64_t count, const ExodusLayout::Side * piece)
  {
    for (const auto * end = piece + count; piece < end;)
    {
      const int set = piece->set;
      std::vector<int> elements, sides;
      for (; piece < end && piece->set == set; ++piece)
      {
        elements.push_back(piece->element + 1);
        sides.push_back(piece->side + (_layout->isShell(_layout->blockOf(piece->element)) ? 3 : 1));
      }
      const auto length = static_cast<std::int64_t>(sides.size());
      _file->check(ex_put_partial_set(_file->id(),
                                      EX_SIDE_SET,
                                      sets[set].id,
                                      written[set] + 1,
                                      length,
                                      elements.data(),
                                      sides.data()));
      written[set] += length;
    }
  };
  inTurn(_layout->sides, put);
}

void
ExodusWriter::defineVariables()
{
  ExodusNames list(_fields);
  const auto count = static_cast<int>(_fields.size());
  const auto blocks = static_cast<int>(_layout->blocks.size());
  for (const auto type : {EX_ELEM_BLOCK, EX_NODAL})
    if (count > 0 && (type != EX_NODAL || _nodal))
    {
      _file->check(ex_put_variable_param(_file->id(), type, count));
      _file->check(ex_put_variable_names(_file->id(), type, count, list.data()));
    }
  // Defining every variable now spares a rewrite of the file for each
  std::vector<int> everywhere(_layout->blocks.size() * count, 1);
  if (count > 0)
    _file->check(ex_put_truth_table(_file->id(), EX_ELEM_BLOCK, blocks, count, everywhere.data()));
  _file->check(ex_update(_file->id()));
}

void
ExodusWriter::copySteps(const ExodusFile & old, const std::vector<double> & times)
{
  std::vector<double> values(1 << 16);
  const auto copy = [&](int step, ex_entity_type type, int variable, int id, std::int64_t size)
  {
    for (std::int64_t first = 0, count = 0; first < size; first += count)
    {
      count = std::min(static_cast<std::int64_t>(values.size()), size - first);
      old.check(
          ex_get_partial_var(old.id(), step, type, variable, id, first + 1, count, values.data()));
      _file->check(ex_put_partial_var(
          _file->id(), step, type, variable, id, first + 1, count, values.data()));
    }
  };
  for (int step = 1; step <= _steps; ++step)
  {
    for (int variable = 1; variable <= static_cast<int>(_fields.size()); ++variable)
    {
      for (const auto & block : _layout->blocks)
        copy(step, EX_ELEM_BLOCK, variable, block.id, block.count);
      if (_nodal)
        copy(step, EX_NODAL, variable, 1, _layout->total_nodes);
    }
    _file->check(ex_put_time(_file->id(), step, &times[step - 1]));
  }
  _file->check(ex_update(_file->id()));
}

void
ExodusWriter::resume(const std::vector<std::string> & names, double time)
{
  int exists = rankOf(_comm) == 0 && files::isFile(_name);
  MPI_Bcast(&exists, 1, MPI_INT, 0, _comm);
  if (!exists)
    return create(names);
  _fields = names;
  std::vector<double> times;
  onRoot(_comm,
         [&]
         {
           _file = std::make_unique<ExodusFile>(_name, ExodusFile::Mode::Append);
           if (_file->variableNames(EX_ELEM_BLOCK) != names ||
               _file->variableNames(EX_NODAL).empty() == _nodal ||
               ex_inquire_int(_file->id(), EX_INQ_ELEM) != _layout->elements->total())
             throw Error(_name +
                         " has other fields or cells than this run. Move it away to recover.");
           times = _file->times();
           for (const double written : times)
           {
             if (written > time || (_steps > 0 && written <= _last_time))
               break;
             ++_steps;
             _last_time = written;
           }
         });
  MPI_Bcast(&_steps, 1, MPI_INT, 0, _comm);
  MPI_Bcast(&_last_time, 1, MPI_DOUBLE, 0, _comm);
  if (!anyOver(_comm, _steps < static_cast<int>(times.size())))
    return;

  // Later steps are those of the run that broke off, and the library cannot remove a step
  const auto old = std::move(_file);
  createFile(files::partName(_name));
  onRoot(_comm,
         [&]
         {
           copySteps(*old, times);
           files::commit(_name);
         });
}

void
ExodusWriter::write(double time, const Fields & fields)
{
  if (_steps > 0 && time <= _last_time)
    return;
  ++_steps;
  _last_time = time;
  for (int variable = 0; variable < static_cast<int>(_fields.size()); ++variable)
    writeField(variable + 1, _layout->elements->toFile(fields(_fields[variable])));
  onRoot(_comm,
         [&]
         {
           _file->check(ex_put_time(_file->id(), _steps, &time));
           _file->check(ex_update(_file->id()));
         });
}

void
ExodusWriter::writeField(int variable, const std::vector<double> & slab)
{
  const auto put = [&](ex_entity_type type, int id, auto first, auto count, const double * values)
  {
    _file->check(
        ex_put_partial_var(_file->id(), _steps, type, variable, id, first + 1, count, values));
  };
  inTurn(slab,
         [&](std::int64_t first, std::int64_t count, const double * values)
         {
           _layout->forEachRun(first,
                               count,
                               [&](const auto & block, std::int64_t start, std::int64_t length)
                               {
                                 put(EX_ELEM_BLOCK, block.id, start, length, values);
                                 values += length;
                               });
         });
  if (_nodal)
    inTurn(_layout->meansAtNodes(slab),
           [&](std::int64_t first, std::int64_t count, const double * values)
           { put(EX_NODAL, 1, first, count, values); });
}
} // namespace poet
