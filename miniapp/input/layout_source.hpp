#pragma once

#include "miniapp/settings/setting.hpp"
#include "partitions/readers/layout_file.hpp"

namespace partita {

// Makes the layout from the one source that `layout:` names. Files are relative to `folder`.
LayoutFile read_layout_source(Options& layout, const std::filesystem::path& folder);

}  // namespace partita
