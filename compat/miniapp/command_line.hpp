// For programs written against release 0.1.0; see compat/README.md.
#pragma once

#include "miniapp/cli/command_line.hpp"
