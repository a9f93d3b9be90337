#include "miniapp/workloads/fusion_study.hpp"

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/machine.hpp"
#include "partitions/box.hpp"

namespace partita {
namespace {

// A team takes a block of cells: one for each GPU thread, or a stretch for a host thread.
constexpr int study_team = on_gpu ? 256 : 1;
constexpr int thread_cells = on_gpu ? 1 : 2048;
constexpr std::int64_t block_cells = std::int64_t{study_team} * thread_cells;

using StudyTeams = Kokkos::TeamPolicy<Space, Bounds<256, 2048>,
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

struct ArrayOfStructs {
  const TriadPart* parts;

  ArrayOfStructs(const std::vector<TriadPart>& all, DeviceTables& tables)
      : parts(tables.add("study parts", all)) {}
  KOKKOS_FUNCTION TriadPart operator[](int part) const { return parts[part]; }
};

template <class T>
const T* upload_member(const std::vector<TriadPart>& parts, T TriadPart::*member,
                       DeviceTables& tables) {
  std::vector<T> values;
  values.reserve(parts.size());
  for (const TriadPart& part : parts) values.push_back(part.*member);
  return tables.add("study member", values);
}

struct StructOfArrays {
  double* const* a;
  const double* const* b;
  const double* const* c;
  const std::int64_t* cells;

  StructOfArrays(const std::vector<TriadPart>& all, DeviceTables& tables)
      : a(upload_member(all, &TriadPart::a, tables)),
        b(upload_member(all, &TriadPart::b, tables)),
        c(upload_member(all, &TriadPart::c, tables)),
        cells(upload_member(all, &TriadPart::cells, tables)) {}
  KOKKOS_FUNCTION TriadPart operator[](int part) const {
    return {a[part], b[part], c[part], cells[part]};
  }
};

KOKKOS_INLINE_FUNCTION void thread_triad(const TriadPart& part, double scale, std::int64_t first) {
  const std::int64_t last = lesser(first + thread_cells, part.cells);
  PARTITA_VECTORISE
  for (std::int64_t i = first; i < last; ++i) part.a[i] = part.b[i] + scale * part.c[i];
}

struct DirectCall {
  KOKKOS_FUNCTION void operator()(const TriadPart& part, double scale, std::int64_t first) const {
    thread_triad(part, scale, first);
  }
};

// Addresses of device functions exist only on the device, so a kernel builds these objects.
struct PointerCall {
  void (*function)(const TriadPart&, double, std::int64_t);

  KOKKOS_FUNCTION PointerCall() : function(thread_triad) {}
  KOKKOS_FUNCTION void call(const TriadPart& part, double scale, std::int64_t first) const {
    function(part, scale, first);
  }
};

struct Callable {
  KOKKOS_FUNCTION virtual void call(const TriadPart& part, double scale,
                                    std::int64_t first) const = 0;
};

struct VirtualCall : Callable {
  KOKKOS_FUNCTION void call(const TriadPart& part, double scale,
                            std::int64_t first) const override {
    thread_triad(part, scale, first);
  }
};

template <class Object>
struct Construct {
  void* place;
  KOKKOS_FUNCTION void operator()(int /*index*/) const { new (place) Object(); }
};

template <class Interface>
struct IndirectCall {
  const Interface* object;
  KOKKOS_FUNCTION void operator()(const TriadPart& part, double scale, std::int64_t first) const {
    object->call(part, scale, first);
  }
};

template <class Interface, class Object>
IndirectCall<Interface> construct_on_device(DeviceTables& tables) {
  void* place = tables.add("study callable", std::vector<char>(sizeof(Object)));
  Kokkos::parallel_for("partita::construct callable", Kokkos::RangePolicy<Space>(0, 1),
                       Construct<Object>{place});
  return {static_cast<Object*>(place)};
}

// Each team bisects a prefix sum of block counts for its part.
template <class Parts, class Call>
struct SearchKernel {
  Parts parts;
  Call call;
  double scale;
  const int* first_block;
  int part_count;

  KOKKOS_FUNCTION void operator()(const StudyTeams::member_type& team) const {
    int low = 0;
    for (int high = part_count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (first_block[middle] <= team.league_rank() ? low : high) = middle;
    }
    call(parts[low], scale,
         (team.league_rank() - first_block[low]) * block_cells + team.team_rank() * thread_cells);
  }
};

// A grid of parts x blocks for the mean length; teams loop over parts that are longer.
template <class Parts, class Call>
struct MeanGridKernel {
  Parts parts;
  Call call;
  double scale;
  int blocks_per_part;

  KOKKOS_FUNCTION void operator()(const StudyTeams::member_type& team) const {
    const TriadPart part = parts[team.league_rank() / blocks_per_part];
    for (std::int64_t first =
             team.league_rank() % blocks_per_part * block_cells + team.team_rank() * thread_cells;
         first < part.cells; first += blocks_per_part * block_cells)
      call(part, scale, first);
  }
};

template <class Kernel>
std::function<void()> step_of(const Kernel& kernel, int league, const DeviceTables& tables) {
  return [kernel, league, tables, label = std::string("partita::fusion study")] {
    Kokkos::parallel_for(label, StudyTeams(main_instance().space, league, study_team), kernel);
  };
}

template <class Parts, class Call>
std::function<void()> with_lookup(const FusionVariant& variant, const std::vector<TriadPart>& all,
                                  double scale, Call call, DeviceTables& tables) {
  const Parts parts(all, tables);
  const auto count = static_cast<int>(all.size());
  std::vector<int> first_block{0};
  std::int64_t cells = 0;
  for (const TriadPart& part : all) {
    first_block.push_back(first_block.back() + static_cast<int>(ceil_div(part.cells, block_cells)));
    cells += part.cells;
  }
  if (variant.lookup == FusionVariant::Lookup::search) {
    const int* sums = tables.add("study prefix sum", first_block);
    return step_of(SearchKernel<Parts, Call>{parts, call, scale, sums, count}, first_block.back(),
                   tables);
  }
  const auto blocks = static_cast<int>(ceil_div(cells, count * block_cells));
  return step_of(MeanGridKernel<Parts, Call>{parts, call, scale, blocks}, blocks * count, tables);
}

}  // namespace

std::function<void()> fused_triad(const FusionVariant& variant, const std::vector<TriadPart>& parts,
                                  double scale) {
  if (parts.empty()) return [] {};  // a rank with no boxes
  DeviceTables tables;
  const auto with_call = [&](auto call) {
    return variant.descriptors == FusionVariant::Descriptors::array_of_structs
               ? with_lookup<ArrayOfStructs>(variant, parts, scale, call, tables)
               : with_lookup<StructOfArrays>(variant, parts, scale, call, tables);
  };
  if (variant.call == FusionVariant::Call::pointer)
    return with_call(construct_on_device<PointerCall, PointerCall>(tables));
  if (variant.call == FusionVariant::Call::virtual_function)
    return with_call(construct_on_device<Callable, VirtualCall>(tables));
  return with_call(DirectCall{});
}

}  // namespace partita
