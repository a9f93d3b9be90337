#include "partita/compare/saved_packs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace partita::detail {

// Consecutive values of one View, for a warp or a host's thread.
struct ValueRun {
  static constexpr int most_values = 4096;

  int view;
  int first;
  int count;
  bool is_contiguous;
  std::int64_t place;  // in a copy
};

enum class CopyAction { save, restore, find_largest, compare };

// Takes a pack's values as words of the type that their alignment allows.
template <class Word>
struct VisitWords {
  CopyAction action;
  const ViewMemory* views;
  const ValueRun* runs;
  Word* copy;
  int words;  // in a value
  bool is_real;
  double* largest;  // in each View
  int* first_wrong_view;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const ValueRun run = runs[item / lanes];
    const ViewMemory view = views[run.view];
    const double allowed = action == CopyAction::compare ? tolerance * largest[run.view] : 0;
    double own_largest = 0;
    for (auto n = static_cast<int>(item % lanes); n < run.count; n += lanes) {
      const std::int64_t at = run.is_contiguous ? run.first + n : offset(view, run.first + n);
      for (int word = 0; word < words; ++word) {
        Word& present = reinterpret_cast<Word*>(view.data)[at * words + word];
        Word& saved = copy[(run.place + n) * words + word];
        if (action == CopyAction::save) {
          saved = present;
        } else if (action == CopyAction::restore) {
          present = saved;
        } else if (action == CopyAction::find_largest) {
          const double size = fabs(real(saved));
          if (size > own_largest && size - size == 0) own_largest = size;  // finite
        } else if (present != saved && !is_close(real(present), real(saved), allowed)) {
          Kokkos::atomic_fetch_min(first_wrong_view, run.view);
          return;
        }
      }
    }
    if (own_largest > 0) Kokkos::atomic_fetch_max(largest + run.view, own_largest);
  }

  static constexpr double tolerance = sizeof(Word) == 8 ? double_tolerance : float_tolerance;

  KOKKOS_FUNCTION static std::int64_t offset(const ViewMemory& view, int number) {
    std::int64_t sum = 0;
    for (int index = 0; index < most_view_rank; ++index) {
      sum += std::int64_t{number % view.extents[index]} * view.strides[index];
      number /= view.extents[index];
    }
    return sum;
  }

  KOKKOS_FUNCTION static double real(Word word) {
    std::conditional_t<sizeof(Word) == 8, double, float> number = 0;
    memcpy(&number, &word, sizeof(Word));
    return number;
  }

  KOKKOS_FUNCTION bool is_close(double one, double other, double allowed) const {
    const bool both_nan = !(one >= 0 || one < 0 || other >= 0 || other < 0);
    return is_real && (fabs(one - other) <= allowed || both_nan);
  }
};

class SavedPacks::Saved {
 public:
  explicit Saved(SharedPack given) : pack(std::move(given)) {
    std::vector<ValueRun> runs;
    for (std::size_t number = 0; number < pack->views.size(); ++number) {
      const ViewMemory& view = pack->views[number];
      for (std::int64_t first = 0; first < view.size(); first += ValueRun::most_values) {
        const auto count = std::min<std::int64_t>(ValueRun::most_values, view.size() - first);
        runs.push_back({static_cast<int>(number), static_cast<int>(first), static_cast<int>(count),
                        view.span() == view.size(), values_});
        values_ += count;
      }
    }
    views_ = copy_to(Space(), "saved Views", pack->views);
    runs_ = copy_to(Space(), "saved runs", runs);
    before_ = present_values();
  }

  bool can_compare() const { return pack->value.kind != ValueType::Kind::opaque; }

  void restore() const { visit(CopyAction::restore, before_.get()); }

  void expect_present_values() {
    if (!can_compare()) return;
    expected_ = present_values();
    largest_ = copy_to(Space(), "largest values", std::vector<double>(pack->views.size()));
    if (is_real()) visit(CopyAction::find_largest, expected_.get());
  }

  std::string difference() const {
    if (!expected_) return "";
    const auto none = static_cast<int>(pack->views.size());
    const Array<int> first_wrong = copy_to(Space(), "first wrong View", std::vector{none});
    visit(CopyAction::compare, expected_.get(), first_wrong.data());
    const int view = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), first_wrong)(0);
    return view == none
               ? ""
               : "View " + std::to_string(view) + " of " +
                     (pack->label.empty() ? "a pack" : "the pack of '" + pack->label + "'");
  }

  SharedPack pack;

 private:
  bool is_real() const {
    return pack->value.kind == ValueType::Kind::floats ||
           pack->value.kind == ValueType::Kind::doubles;
  }

  std::shared_ptr<std::byte[]> present_values() const {
    std::shared_ptr<std::byte[]> copy = device_or_host_bytes(values_ * pack->value.bytes);
    visit(CopyAction::save, copy.get());
    return copy;
  }

  void visit(CopyAction action, std::byte* copy, int* first_wrong = nullptr) const {
    const auto in_words = [&](auto word) {
      using Word = decltype(word);
      Kokkos::parallel_for(
          "partita::compare's copies",
          Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, runs_.size() * lanes),
          VisitWords<Word>{action, views_.data(), runs_.data(), reinterpret_cast<Word*>(copy),
                           pack->value.bytes / static_cast<int>(sizeof(Word)), is_real(),
                           largest_.data(), first_wrong});
    };
    fence_all();
    if (pack->value.word_bytes == 8)
      in_words(std::uint64_t{});
    else if (pack->value.word_bytes == 4)
      in_words(std::uint32_t{});
    else
      in_words(std::uint8_t{});
    fence_all();
  }

  std::int64_t values_ = 0;
  Array<ViewMemory> views_;
  Array<ValueRun> runs_;
  Array<double> largest_;
  std::shared_ptr<std::byte[]> before_;
  std::shared_ptr<std::byte[]> expected_;
};

SavedPacks::SavedPacks() = default;
SavedPacks::~SavedPacks() = default;

void SavedPacks::add(const SharedPack& pack) {
  if (pack->is_const || pack->value.kind == ValueType::Kind::owning ||
      (pack->number > first_new_pack_ && !in_first_run_) || !known_.insert(pack->number).second)
    return;
  const ReferencesHeld outside_the_launch;
  saved_.push_back(std::make_unique<Saved>(pack));
}

// The memory under unmanaged Views may have been freed with a pack that the step made.
void SavedPacks::end_first_run() {
  in_first_run_ = false;
  const auto may_be_freed = [&](const std::unique_ptr<Saved>& one) {
    return !lasts(*one->pack) && one->pack.use_count() == 1;
  };
  lost_a_pack_ = std::any_of(saved_.begin(), saved_.end(), may_be_freed);
  saved_.erase(std::remove_if(saved_.begin(), saved_.end(), may_be_freed), saved_.end());
}

// Packs may share memory, and then the first to be saved holds the oldest values.
void SavedPacks::restore() const {
  for (auto one = saved_.rbegin(); one != saved_.rend(); ++one) (*one)->restore();
}

void SavedPacks::expect_present_values() {
  for (const auto& one : saved_) one->expect_present_values();
}

std::string SavedPacks::difference() const {
  for (const auto& one : saved_)
    if (std::string view = one->difference(); !view.empty()) return view;
  return "";
}

int SavedPacks::checked_count() const {
  return static_cast<int>(std::count_if(saved_.begin(), saved_.end(),
                                        [](const auto& one) { return one->can_compare(); }));
}

int SavedPacks::unchecked_count() const {
  return static_cast<int>(saved_.size()) - checked_count();
}

}  // namespace partita::detail
