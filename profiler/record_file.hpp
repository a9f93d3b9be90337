#pragma once

#include <filesystem>

#include "miniapp/profile/record.hpp"

namespace partita::profile {

// A new record in a file of its own, mapped until the process ends. Throws std::system_error.
Record& create_record(const std::filesystem::path& folder);

}  // namespace partita::profile
