#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace partita {

// What `compare` found. It prints as a verdict and a table.
struct CompareResult {
  struct Row {
    std::string strategy;  // a name that Plan takes
    std::string skipped;   // the reason, if it was not timed, such as a wrong value
    std::string used;      // such as the tile or team that Kokkos chose

    std::vector<double> samples;  // seconds for one launch, from each round
    double seconds = 0;           // their median
    double speedup = 0;           // over the baseline
    double setup_seconds = 0;     // to build its plan, and any graph
  };

  std::string label;
  std::vector<Row> rows;
  std::string baseline;  // on a host, box-loop; on a GPU, the fastest `separate`
  std::string best;
  std::vector<std::string> tied;          // shown to be within 5% of `best`
  std::vector<std::string> inconclusive;  // shown to be neither that nor slower
  std::string verdict;
  std::string checked;  // which values were checked and put back, as a sentence
};

std::ostream& operator<<(std::ostream& out, const CompareResult& result);

namespace detail {

// The two rows that a verdict compares. `baseline` is box-loop on a host and the fastest `separate`
// on a GPU, and `rival` is the fastest of any other pattern. Either may be null.
struct ComparedRows {
  const CompareResult::Row* rival;
  const CompareResult::Row* baseline;
};
ComparedRows compared_rows(const CompareResult& result);

// Fills in all that follows from the rows' samples.
void judge(CompareResult& result);

}  // namespace detail

}  // namespace partita
