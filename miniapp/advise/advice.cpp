#include "miniapp/advise/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/support/units.hpp"

namespace partita {
namespace {

// Block sizes are timed one after another, so their samples are not paired.
Interval gain(const SweepPoint& best, const SweepPoint& other) {
  if (best.size == other.size) return paired_speedup(other.samples, best.samples);
  const Interval fast = best.seconds();
  const Interval slow = other.seconds();
  return {slow.median / fast.median, slow.low / fast.high, slow.high / fast.low};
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

// What the user's code does now, if it was timed.
const SweepPoint* present_point(const Sweep& sweep) {
  for (const SweepPoint& point : sweep.series.front().points) {
    const int boxes = point.size->run->layout.size();
    if (point.size->is_present &&
        std::min(point.pack, boxes) == std::min(sweep.present_pack, boxes))
      return &point;
  }
  return nullptr;
}

std::string beside_the_present(const SweepPoint& best, const Sweep& sweep) {
  const SweepPoint* present = present_point(sweep);
  if (present == nullptr) return "";
  if (present == &best) return " That is what you have now.";
  const Interval speedup = gain(best, *present);
  return fmt::format(" That is {} times as fast ({} to {}) as {} at your present {}{}.",
                     three_digits(speedup.median), three_digits(speedup.low),
                     three_digits(speedup.high), sweep.series.front().strategy,
                     point_text(*present),
                     clearly_beats(best, *present) ? "" : ", which is no clear gain");
}

std::string beside_the_close(const Advice& advice) {
  Names blocks;
  Names packs;
  for (const SweepPoint* point : advice.close) {
    if (point->size == advice.best->size)
      packs.push_back(pack_text(point->pack));
    else
      add_once(blocks, point->size->name);
  }
  Names rivals;
  if (!blocks.empty()) rivals.push_back(fmt::format("block {}", fmt::join(blocks, " or ")));
  if (!packs.empty()) rivals.push_back(fmt::format("packs of {}", fmt::join(packs, " or ")));
  return rivals.empty() ? ""
                        : fmt::format(" It does not clearly beat {}.", fmt::join(rivals, ", nor "));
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
Names lines_for(const SweepPoint& point, const Sweep& sweep) {
  Names settings = point.size->settings;
  if (const std::string& key = sweep.present.block_keys.pack; !key.empty())
    settings.push_back(
        fmt::format("{}={}", key, point.pack == all_boxes_in_a_pack ? -1 : point.pack));
  return as_lines(settings);
}

}  // namespace

Advice advise(const Sweep& sweep, const Series& series) {
  Advice advice;
  const std::string with = series.strategy == library_strategy ? "the library" : series.strategy;
  if (series.points.empty()) {
    advice.text = fmt::format("With {}, nothing was timed.", with);
    return advice;
  }
  const SweepPoint& best = *std::min_element(
      series.points.begin(), series.points.end(),
      [](const auto& a, const auto& b) { return a.seconds().median < b.seconds().median; });
  advice.best = &best;
  for (const SweepPoint& other : series.points)
    if (&other != &best && !clearly_beats(best, other)) advice.close.push_back(&other);
  const Interval seconds = best.seconds();
  advice.text =
      fmt::format("With {}, take {}: {} a step ({} to {}).{}{}", with, point_text(best),
                  as_seconds(seconds.median), as_seconds(seconds.low), as_seconds(seconds.high),
                  beside_the_present(best, sweep), beside_the_close(advice));
  advice.lines = lines_for(best, sweep);
  return advice;
}

}  // namespace partita
