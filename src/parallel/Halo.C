#include "parallel/Halo.h"

#include "parallel/Collective.h"
#include "parallel/Petsc.h"
#include "parallel/Stopwatch.h"

#include <petscsf.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

namespace poet
{
namespace
{
using Forest = PetscOwned<PetscSF, PetscSFDestroy>;

/// Each ghost's rank and row there
std::vector<PetscSFNode>
findOwners(MPI_Comm comm, const Grid & grid)
{
  const int ranks = sizeOf(comm), rank = rankOf(comm);
  std::vector<std::vector<double>> questions(ranks), answers(ranks);
  for (std::size_t ghost = grid.owned; ghost < grid.cells.size(); ++ghost)
  {
    auto & question = questions[grid.cells[ghost].owner];
    question.push_back(rank);
    question.push_back(static_cast<double>(ghost - grid.owned));
    question.push_back(static_cast<double>(grid.cells[ghost].id));
  }
  const auto asked = allToAll(comm, questions);

  together(comm,
           [&]
           {
             std::unordered_map<std::int64_t, int> rows;
             for (std::size_t i = 0; i < asked.size(); i += 3)
               rows[static_cast<std::int64_t>(asked[i + 2])] = -1;
             for (int cell = 0; cell < grid.owned; ++cell)
               if (const auto row = rows.find(grid.cells[cell].id); row != rows.end())
                 row->second = cell;
             for (std::size_t i = 0; i < asked.size(); i += 3)
             {
               const auto id = static_cast<std::int64_t>(asked[i + 2]);
               if (rows[id] < 0)
                 throw Error("The ranks disagree on the owner of cell " + std::to_string(id) + ".");
               auto & answer = answers[static_cast<int>(asked[i])];
               answer.push_back(asked[i + 1]);
               answer.push_back(rows[id]);
             }
           });
  const auto told = allToAll(comm, answers);

  std::vector<PetscSFNode> owners(grid.cells.size() - grid.owned);
  for (std::size_t i = 0; i < told.size(); i += 2)
  {
    const auto ghost = static_cast<std::size_t>(told[i]);
    owners[ghost].rank = grid.cells[grid.owned + ghost].owner;
    owners[ghost].index = static_cast<PetscInt>(told[i + 1]);
  }
  return owners;
}
} // namespace

struct Halo::Implementation
{
  Implementation(MPI_Comm communicator, const Grid & cells) : comm(communicator), grid(cells) {}
  ~Implementation()
  {
    forest.reset();
    for (auto & [width, type] : row_types)
      MPI_Type_free(&type);
  }
  Implementation(const Implementation &) = delete;
  Implementation & operator=(const Implementation &) = delete;

  void plant(bool as_collective)
  {
    if (sizeOf(comm) == 1)
      return;
    collective = as_collective;
    forest = std::make_unique<Forest>();
    petscCheck(PetscSFCreate(comm, forest->address()));
    petscCheck(PetscSFSetType(*forest, collective ? PETSCSFNEIGHBOR : PETSCSFBASIC));
    petscCheck(PetscSFSetGraph(*forest,
                               grid.owned,
                               static_cast<PetscInt>(leaves.size()),
                               leaves.data(),
                               PETSC_COPY_VALUES,
                               owners.data(),
                               PETSC_COPY_VALUES));
    petscCheck(PetscSFSetUp(*forest));
    std::set<PetscInt> ranks;
    for (const auto & owner : owners)
      ranks.insert(owner.rank);
    neighbours = static_cast<int>(ranks.size());
  }

  MPI_Datatype rowType(int width)
  {
    const auto [place, is_new] = row_types.try_emplace(width);
    if (is_new)
    {
      MPI_Type_contiguous(width, MPI_DOUBLE, &place->second);
      MPI_Type_commit(&place->second);
    }
    return place->second;
  }

  double * ghostRows(double * rows, int width) const
  {
    return rows + static_cast<std::size_t>(grid.owned) * width;
  }

  MPI_Comm comm;
  const Grid & grid;
  std::vector<PetscInt> leaves; ///< counted from the first ghost
  std::vector<PetscSFNode> owners;
  std::unique_ptr<Forest> forest; ///< none on one rank
  bool collective = false;
  int neighbours = 0;
  std::map<int, MPI_Datatype> row_types;
  std::shared_ptr<Traffic> traffic;
};

Halo::Halo(MPI_Comm comm, const Grid & grid)
  : _implementation(std::make_unique<Implementation>(comm, grid))
{
  auto & self = *_implementation;
  self.traffic = std::make_shared<Traffic>();
  self.owners = findOwners(comm, grid);
  self.leaves.resize(self.owners.size());
  std::iota(self.leaves.begin(), self.leaves.end(), 0);
  self.plant(false);
}

Halo::Halo(const Halo & whole, const std::vector<int> & ghosts)
  : _implementation(
        std::make_unique<Implementation>(whole._implementation->comm, whole._implementation->grid))
{
  auto & self = *_implementation;
  self.traffic = whole._implementation->traffic;
  for (const int ghost : ghosts)
  {
    self.leaves.push_back(ghost - self.grid.owned);
    self.owners.push_back(whole._implementation->owners[ghost - self.grid.owned]);
  }
  self.plant(false);
}

Halo::~Halo() = default;

void
Halo::choose(TransportSettings::Exchange exchange, int width)
{
  using Exchange = TransportSettings::Exchange;
  auto & self = *_implementation;
  bool collective = exchange == Exchange::Collective;
  if (exchange == Exchange::Timed && self.forest)
  {
    const Traffic before = *self.traffic;
    std::vector<double> rows(self.grid.cells.size() * width);
    std::array<double, 2> seconds{};
    for (const int way : {0, 1})
    {
      self.plant(way == 1);
      // The best of a few rounds, since the first sets up buffers and any may be disturbed
      seconds[way] = std::numeric_limits<double>::max();
      for (int round = 0; round < 3; ++round)
      {
        const double start = MPI_Wtime();
        for (int i = 0; i < 4; ++i)
          update(rows.data(), width);
        seconds[way] = std::min(seconds[way], MPI_Wtime() - start);
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), 2, MPI_DOUBLE, MPI_MAX, self.comm);
    collective = seconds[1] < seconds[0];
    *self.traffic = before;
  }
  if (collective != self.collective)
    self.plant(collective);
}

bool
Halo::isCollective() const
{
  return _implementation->collective;
}

void
Halo::begin(double * rows, int width)
{
  auto & self = *_implementation;
  if (!self.forest)
    return;
  petscCheck(PetscSFBcastBegin(
      *self.forest, self.rowType(width), rows, self.ghostRows(rows, width), MPI_REPLACE));
  self.traffic->messages += self.neighbours;
  self.traffic->bytes += static_cast<double>(self.leaves.size() * width * sizeof(double));
}

void
Halo::end(double * rows, int width)
{
  auto & self = *_implementation;
  if (!self.forest)
    return;
  const Waiting waiting;
  petscCheck(PetscSFBcastEnd(
      *self.forest, self.rowType(width), rows, self.ghostRows(rows, width), MPI_REPLACE));
}

void
Halo::update(double * rows, int width)
{
  begin(rows, width);
  end(rows, width);
}

void
Halo::extend(std::vector<double> & rows, int width)
{
  rows.resize(_implementation->grid.cells.size() * width);
  update(rows.data(), width);
}

const Halo::Traffic &
Halo::traffic() const
{
  return *_implementation->traffic;
}
} // namespace poet
