#include <iostream>

#include "miniapp/command_line.hpp"

int main(int argc, char** argv) {
  return partita::run_command_line({argv + 1, argv + argc}, partita::built_in_catalogue(),
                                   {std::cout, std::cerr});
}
