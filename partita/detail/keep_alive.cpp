#include "partita/detail/keep_alive.hpp"

namespace partita::detail {

bool KeepAlive::acquire(Record* record) {
  if (!copies_hold_references()) return false;
  record->owners.fetch_add(1, std::memory_order_relaxed);
  return true;
}

void KeepAlive::release(Record* record) {
  if (record->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete record;
}

}  // namespace partita::detail
