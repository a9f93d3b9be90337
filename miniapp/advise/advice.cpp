#include "miniapp/advise/advice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "miniapp/support/units.hpp"

namespace partita {
namespace {

// Block sizes are timed one after another, so their samples are not paired.
Interval gain(const SweepPoint& best, const SweepPoint& other) {
  if (best.size == other.size) return paired_speedup(other.samples, best.samples);
  const Interval fast = best.seconds();
  const Interval slow = other.seconds();
  const double ratio = slow.median / fast.median;
  const auto reach = [](double one, double other) {
    return std::exp(std::hypot(std::log(one), std::log(other)));
  };
  return {ratio, ratio / reach(slow.median / slow.low, fast.high / fast.median),
          ratio * reach(slow.high / slow.median, fast.median / fast.low)};
}

bool clearly_beats(const SweepPoint& best, const SweepPoint& other) {
  return std::min(best.samples.size(), other.samples.size()) > 1 &&
         is_clear_gain(gain(best, other));
}

std::string point_text(const SweepPoint& point) {
  return fmt::format("block {} with {}", point.size->name,
                     point.pack == all_boxes_in_a_pack ? "one pack for all"
                                                       : fmt::format("packs of {}", point.pack));
}

template <class Wanted>
const SweepPoint* fastest_point(const Series& series, const Wanted& wanted) {
  const SweepPoint* best = nullptr;
  for (const SweepPoint& point : series.points)
    if (wanted(point) && (best == nullptr || point.seconds().median < best->seconds().median))
      best = &point;
  return best;
}

bool has_pack(const SweepPoint& point, int pack) {
  const int boxes = point.size->most_boxes;
  return std::min(point.pack, boxes) == std::min(pack, boxes);
}

// The present block size is kept unless another is clearly faster, and so is the present pack size.
const SweepPoint& chosen_point(const Sweep& sweep, const Series& series) {
  const SweepPoint* best = fastest_point(series, [](const SweepPoint&) { return true; });
  const auto unless_beaten_take = [&](const auto& wanted) {
    const SweepPoint* other = fastest_point(series, wanted);
    if (other != nullptr && !clearly_beats(*best, *other)) best = other;
  };
  unless_beaten_take([](const SweepPoint& point) { return point.size->is_present; });
  unless_beaten_take([&](const SweepPoint& point) {
    return point.size == best->size && has_pack(point, sweep.present_pack_of(series));
  });
  return *best;
}

// What the user's code does now, if it was timed.
const SweepPoint* present_point(const Sweep& sweep) {
  const Series& own = sweep.series.front();
  return fastest_point(own, [&](const SweepPoint& point) {
    return point.size->is_present && !point.is_chain && has_pack(point, sweep.present_pack_of(own));
  });
}

std::string beside_the_present(const SweepPoint& best, const Sweep& sweep) {
  const SweepPoint* present = present_point(sweep);
  if (present == nullptr) return "";
  if (present == &best) return "";
  return fmt::format(" That is {} times as fast as {}{}.",
                     three_digits(present->seconds().median / best.seconds().median),
                     sweep.series.size() > 1 ? "with your code's launches and blocks"
                                             : "with " + point_text(*present),
                     clearly_beats(best, *present) ? "" : ", which is no clear gain");
}

std::string beside_the_fastest(const SweepPoint& best, const Series& series) {
  constexpr double worth_a_word = 1.1;
  const SweepPoint& fastest = *fastest_point(series, [](const SweepPoint&) { return true; });
  if (best.seconds().median < worth_a_word * fastest.seconds().median) return "";
  return fmt::format(" With {} it took {}, but the times vary too much to be sure of that gain.",
                     point_text(fastest), as_seconds(fastest.seconds().median));
}

// A user may have chosen a larger block for the wider region that it refines.
std::string for_fewer_cells(const SweepPoint& best, const Series& series) {
  const auto cells = [](const SweepPoint& point) {
    return point.size->the_case->layout.whole().cells();
  };
  const auto is_faster_for_a_cell = [&](const SweepPoint& point) {
    return point.seconds().median / static_cast<double>(cells(point)) <
           best.seconds().median / static_cast<double>(cells(best));
  };
  const SweepPoint* present = fastest_point(series, [&](const SweepPoint& point) {
    return point.size->is_present && cells(point) > cells(best);
  });
  const SweepPoint* larger =
      present != nullptr ? present : fastest_point(series, [&](const SweepPoint& point) {
        return cells(point) > cells(best) && is_faster_for_a_cell(point);
      });
  if (larger == nullptr) return "";
  return fmt::format(" It beats block {} {} because it refines fewer cells: {} against {}.",
                     larger->size->name, is_faster_for_a_cell(*larger) ? "only" : "partly",
                     with_commas(cells(best)), with_commas(cells(*larger)));
}

// "section/key=value" goes under its <section>.
Names as_lines(const Names& settings) {
  Names lines;
  std::string section;
  for (const std::string& setting : settings) {
    const std::size_t key = setting.rfind('/') + 1;
    if (key > 0 && setting.substr(0, key - 1) != section)
      lines.push_back("<" + (section = setting.substr(0, key - 1)) + ">");
    const std::size_t equals = setting.find('=');
    lines.push_back(setting.substr(key, equals - key) + " = " + setting.substr(equals + 1));
  }
  return lines;
}

// Parthenon takes a pack size below 1 for all of a rank's blocks.
Names lines_for(const SweepPoint& point, const Sweep& sweep, const Series& series) {
  Names settings = point.size->settings;
  const std::string& key = sweep.present.block_keys.pack;
  if (!key.empty() && !has_pack(point, sweep.present_pack_of(series)))
    settings.push_back(
        fmt::format("{}={}", key, point.pack == all_boxes_in_a_pack ? -1 : point.pack));
  return as_lines(settings);
}

}  // namespace

Advice advise(const Sweep& sweep, const Series& series) {
  Advice advice;
  std::string with = series.strategy == library_strategy ? "the library" : "your code's launches";
  if (series.points.empty()) {
    advice.text = fmt::format("With {}, nothing was timed.", with);
    return advice;
  }
  const SweepPoint& best = chosen_point(sweep, series);
  advice.best = &best;
  for (const SweepPoint& other : series.points)
    if (&other != &best && !clearly_beats(best, other)) advice.close.push_back(&other);
  if (best.is_chain) with += " and the step as a chain";
  const bool keeps_pack = has_pack(best, sweep.present_pack_of(series));
  const bool changes = !best.size->is_present || !keeps_pack;
  const bool says_no_pack =
      series.only_pack() || (keeps_pack && sweep.present.block_keys.pack.empty());
  advice.text =
      fmt::format("With {}, {} {}: a step takes {}.{}{}{}", with, changes ? "take" : "keep",
                  says_no_pack ? "block " + best.size->name : point_text(best),
                  as_seconds(best.seconds().median), beside_the_present(best, sweep),
                  beside_the_fastest(best, series), for_fewer_cells(best, series));
  advice.lines = lines_for(best, sweep, series);
  return advice;
}

}  // namespace partita
