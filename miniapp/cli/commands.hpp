// What each command does, once its arguments are parsed. Each returns the exit status.
#pragma once

#include <ostream>

#include "miniapp/input/catalogue.hpp"
#include "miniapp/profile/record.hpp"
#include "partitions/rank_model.hpp"

namespace partita {

namespace exit_status {
constexpr int success = 0;
constexpr int wrong_answer = 1;
constexpr int bad_input = 2;
constexpr int failure = 3;       // too little memory, or a fault in the backend
constexpr int cannot_run = 126;  // these two as from a shell, for the command to be profiled
constexpr int not_found = 127;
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
  std::optional<double> budget_seconds;
  bool quiet = false;
  bool full = false;

  std::vector<int> blocks;
  std::vector<int> packs;
  std::string strategy;

  std::vector<std::string> command;
  std::vector<std::string> profile_folders;
  std::optional<int> fence_interval;
};

struct Console {
  std::ostream& out;
  std::ostream& errors;
};

int run_command(const Request& request, const Catalogue& catalogue, const Console& console);
int tune_command(const Request& request, const Catalogue& catalogue, const Console& console);
int advise_command(const Request& request, const Catalogue& catalogue, const Console& console);
int profile_command(const Request& request, const Catalogue& catalogue, const Console& console);
int inspect_command(const Request& request, const Catalogue& catalogue, const Console& console);
int info_command(const Request& request, const Catalogue& catalogue, const Console& console);

}  // namespace partita
