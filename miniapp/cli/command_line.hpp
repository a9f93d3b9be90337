#pragma once

#include "miniapp/cli/commands.hpp"

namespace partita {

// Parses the arguments, less the program's name, runs the command, and turns errors into messages.
int run_command_line(const std::vector<std::string>& arguments, const Catalogue& catalogue,
                     const Console& console);

// All of main(), for a program that adds to the catalogue.
int run_program(int argc, char** argv, const Catalogue& catalogue);

}  // namespace partita
