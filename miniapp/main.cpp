#include <iostream>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/command_line.hpp"

int main(int argc, char** argv) try {
  const partita::ranks::World world;
  return partita::run_command_line({argv + 1, argv + argc}, partita::built_in_catalogue(),
                                   {std::cout, std::cerr});
} catch (const std::runtime_error& error) {
  std::cerr << "partita: " << error.what() << '\n';
  return partita::exit_status::failure;
}
