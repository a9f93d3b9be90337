// What each command does, once its arguments are parsed. Each returns the exit status.
#pragma once

#include <ostream>

#include "miniapp/input/catalogue.hpp"
#include "partitions/rank_model.hpp"

namespace partita {

namespace exit_status {
constexpr int success = 0;
constexpr int wrong_answer = 1;
constexpr int bad_input = 2;
constexpr int failure = 3;      // too little memory, or a fault in the backend
constexpr int signalled = 128;  // plus the signal's number
}  // namespace exit_status

// An output's name is empty if it is not wanted.
struct Request {
  std::string input;
  std::vector<std::string> overrides;
  std::vector<std::string> kokkos_arguments;
  std::string json;
  std::string csv;
  std::string trace;
  std::string dot;
  std::string boxes;
  std::string case_file;
  int parts = 0;
  std::vector<int> ranks;
  ModelSpeeds speeds;
  double budget_seconds = 60;
  bool quiet = false;
};

struct Console {
  std::ostream& out;
  std::ostream& errors;
};

int run_command(const Request& request, const Catalogue& catalogue, const Console& console);
int tune_command(const Request& request, const Catalogue& catalogue, const Console& console);
int inspect_command(const Request& request, const Catalogue& catalogue, const Console& console);
int info_command(const Request& request, const Catalogue& catalogue, const Console& console);

}  // namespace partita
