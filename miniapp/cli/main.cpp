#include "miniapp/cli/command_line.hpp"

int main(int argc, char** argv) {
  return partita::run_program(argc, argv, partita::built_in_catalogue());
}
