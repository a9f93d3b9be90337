// Moves a field onto a new mesh. See docs/levels.md.
#pragma once

#include "partita/halo.hpp"

namespace partita {

namespace detail {

template <class From, class To>
struct RemappedField : From {
  static_assert(std::is_same_v<typename From::value_type, typename To::value_type>,
                "partita::remap needs two fields of one type of value");

  To to;

  KOKKOS_FORCEINLINE_FUNCTION auto target(int b) const { return to.target(b); }
};

// One call's tables and messages.
class Remapping {
 public:
  Remapping(HaloState& from, HaloState& to);

  // check(old, new) throws unless this rank's fields fit. If anything throws, all ranks do.
  void prepare(const std::function<void(const FieldCheck&, const FieldCheck&)>& check);

  // Waits for the launches.
  void run(const Contents& contents,
           const std::function<void(const HaloExchange&, ExchangeBuffer&)>& launch);

  // Those of both fields. Throws unless they have equally many, and lie apart.
  int components(const PackRecord& from, int from_count, const PackRecord& to, int to_count) const;

 private:
  HaloState& from_;
  HaloState& to_;
  ExchangeRanks ranks_;
  std::unique_ptr<HaloExchange> exchange_;
};

}  // namespace detail

// Gives each cell of `new_field` its value on the old mesh, by the old halo's spec. It changes
// neither `old_field` nor any ghost cell. The two layouts must have one domain, and with several
// ranks all make this call. It waits.
//
// Throws std::invalid_argument, before it writes anything, if the meshes or fields do not fit.
template <class Old, class New>
void remap(const Halo& old_halo, const Old& old_field, const Halo& new_halo, const New& new_field) {
  using namespace detail;
  using From = decltype(checked_field(std::declval<FieldCheck>(), old_field));
  using To = decltype(checked_field(std::declval<FieldCheck>(), new_field));
  RemappedField<From, To> field{};
  Remapping remapping(*halo_state(old_halo), *halo_state(new_halo));
  remapping.prepare([&](const FieldCheck& old_check, const FieldCheck& new_check) {
    field = {checked_field(old_check, old_field), checked_field(new_check, new_field)};
    field.count = remapping.components(PackAccess::record_of(field.pack), field.count,
                                       PackAccess::record_of(field.to.pack), field.to.count);
  });
  const auto fields = list_of(field);
  remapping.run(fields.contents, [&](const HaloExchange& exchange, ExchangeBuffer& buffer) {
    const ExchangeLaunch launch{exchange, fields, buffer};
    launch.begin(halo_state(new_halo)->space, "partita::remap");
    launch.end(halo_state(new_halo)->space);
  });
}

}  // namespace partita
