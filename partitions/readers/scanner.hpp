// The name under which format 1 installed this header.
#pragma once

#include "partitions/text/scanner.hpp"
