// For programs written against release 0.1.0; see compat/README.md.
#pragma once

#include "miniapp/fields/fields.hpp"
#include "miniapp/settings/setting.hpp"
