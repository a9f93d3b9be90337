// Chains whose reaches, components and reads are drawn from a seed, and plain loops that do the
// same. The arithmetic is on integers, so every strategy must give exactly one result.
#pragma once

#include <numeric>

#include "tests/library/support.hpp"

namespace partita::library_test {

using Word = std::uint64_t;
using WordView = Kokkos::View<Word***, Kokkos::LayoutLeft>;
using Words = Pack<WordView>;
using Sides = std::array<int, 3>;

constexpr int computes = 4;
constexpr int farthest = 3;  // that a temporary reaches

// One kernel's formula.
struct Formula {
  struct Read {
    int link = -1;  // none
    int offset[3]{};
    int components = 0;
  };

  Read reads[3];
  int offset_in_pack[3]{};
  int components = 1;
  Word salt = 0;  // new for each launch, which makes poison of what the last one left

  // temporary(n, i, j, k, c) is that of reads[n].
  template <class Temporaries, class View>
  KOKKOS_FUNCTION Word operator()(const Temporaries& temporary, const View& u, int i, int j, int k,
                                  int c) const {
    Word value = salt + c + u(i + offset_in_pack[0], j + offset_in_pack[1], k + offset_in_pack[2]);
    for (int n = 0; n < 3; ++n)
      for (int other = 0; other < reads[n].components; ++other)
        value = value * 6364136223846793005U + temporary(n, i + reads[n].offset[0],
                                                         j + reads[n].offset[1],
                                                         k + reads[n].offset[2], other);
    return value ^ value >> 29;
  }
};

struct Inputs {
  Formula formula;
  Words u;
  Temporary<Word> first, second, third;

  KOKKOS_FUNCTION Word operator()(Tile b, int i, int j, int k, int c) const {
    const auto temporary = [&](int n, int x, int y, int z, int other) {
      return n == 0   ? first[b](x, y, z, other)
             : n == 1 ? second[b](x, y, z, other)
                      : third[b](x, y, z, other);
    };
    return formula(temporary, u[b], i, j, k, c);
  }
};

struct ComputeWords {
  Inputs value;
  Temporary<Word> own;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k, int c) const {
    own[b](i, j, k, c) = value(b, i, j, k, c);
  }
};

// It adds to its output, so that a second call at an index shows.
struct AddWords {
  Inputs value;
  OutputPack<WordView> out;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    const Word change = value(b, i, j, k, 0);
    out[b](i, j, k) += change;
  }

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k, Word& sum) const {
    const Word change = value(b, i, j, k, 0);
    out[b](i, j, k) += change;
    sum += change;
  }
};

class RandomChain {
 public:
  // If `in_place`, some computes read what the last kernel writes.
  RandomChain(int seed, int dimensions, bool in_place, int longest_side = 20) : random_(seed) {
    draw_boxes(dimensions, longest_side);
    for (int link = 0; link <= computes; ++link) draw_link(link, dimensions, in_place);
  }

  // Each lies at some distance from its View's corner.
  const Boxes& boxes() const { return boxes_; }

  // Gives the next launch values of its own, and its chain to `launch`. Then expects it to have
  // done regions[b] of each box b. Returns each box's sum.
  template <class Launch>
  std::vector<Word> expect(const std::vector<Boxes>& regions, const Launch& launch) {
    for (Link& link : links_) link.formula.salt = random_();
    std::vector<std::vector<Word>> wanted;
    std::vector<Word> sums(boxes_.size());
    for (std::size_t b = 0; b < boxes_.size(); ++b)
      wanted.push_back(by_plain_loops(b, regions[b], sums[b]));
    const auto each = [&](int link) {
      return compute(temporaries_[link],
                     each_component(links_[link].formula.components,
                                    ComputeWords{inputs(link), temporaries_[link]}));
    };
    launch(chain(each(0), each(1), each(2), each(3), AddWords{inputs(computes), out_.as_output()}));
    for (std::size_t b = 0; b < boxes_.size(); ++b) {
      const auto found = on_host(outs_[b]);
      EXPECT_TRUE(std::equal(wanted[b].begin(), wanted[b].end(), found.data())) << "in box " << b;
    }
    return sums;
  }

  template <class Launch>
  std::vector<Word> expect(const Launch& launch) {
    std::vector<Boxes> whole;
    whole.reserve(boxes_.size());
    for (const Box& box : boxes_) whole.push_back({box});
    return expect(whole, launch);
  }

 private:
  struct Link {
    Formula formula;
    Sides below{}, above{};
    bool reads_output = false;
  };

  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  void draw_boxes(int dimensions, int longest_side) {
    constexpr int margin = farthest + 1;
    for (int b = 0; b < 6; ++b) {
      Box& box = boxes_.emplace_back(box_of_size({1, 1, 1}));
      Sides size{1, 1, 1};
      for (int axis = 0; axis < dimensions; ++axis) {
        const int most = longest_side * (axis == 0 && b == 0 ? 5 : 1);
        box.lo[axis] = margin + between(0, 2);
        box.hi[axis] = box.lo[axis] + (b == 2 && axis == 0  ? -1
                                       : between(0, 4) == 0 ? 0
                                                            : between(0, most));
        size[axis] = static_cast<int>(box.hi[axis]) + 1 + margin;
      }
      for (std::vector<WordView>* views : {&ins_, &outs_}) {
        const auto values =
            Kokkos::create_mirror_view(views->emplace_back("words", size[0], size[1], size[2]));
        std::generate_n(values.data(), values.size(), std::ref(random_));
        Kokkos::deep_copy(views->back(), values);
      }
    }
    in_ = pack(Exec(), ins_);
    out_ = pack(Exec(), outs_);
  }

  void draw_link(int number, int dimensions, bool in_place) {
    Link& link = links_.emplace_back();
    const bool is_last = number == computes;
    for (int axis = 0; axis < dimensions; ++axis) {
      link.formula.offset_in_pack[axis] = between(-1, 1);
      if (is_last) continue;
      const int most = std::max(1, farthest - number);
      link.below[axis] = between(number == 0 ? 2 : 0, most);
      link.above[axis] = between(number == 0 ? 2 : 0, most);
    }
    link.reads_output = in_place && !is_last && between(0, 2) == 0;
    for (Formula::Read& read : link.formula.reads)
      if (number > 0) read = draw_read(link, between(0, number - 1));
    if (is_last) return read_what_is_unread(link);
    link.formula.components = between(1, 4);
    temporaries_.emplace_back(link.formula.components, Over::grown(link.below, link.above));
  }

  // The second link always reads the first.
  void read_what_is_unread(Link& last) {
    for (int from = 1; from < computes; ++from) {
      bool is_read = false;
      for (int reader = from + 1; reader < computes; ++reader)
        for (const Formula::Read& read : links_[reader].formula.reads)
          is_read = is_read || read.link == from;
      if (!is_read) last.formula.reads[from - 1] = draw_read(last, from);
    }
  }

  Formula::Read draw_read(const Link& reader, int from) {
    Formula::Read read{from, {}, links_[from].formula.components};
    for (int axis = 0; axis < 3; ++axis) {
      const int least = reader.below[axis] - links_[from].below[axis];
      const int most = links_[from].above[axis] - reader.above[axis];
      if (least > most) return {};
      read.offset[axis] = std::array{least, most, between(least, most)}[between(0, 2)];
    }
    return read;
  }

  // A compute that has nothing to read captures its own temporary again.
  Inputs inputs(int number) const {
    const Link& link = links_[number];
    const auto read = [&](int n) {
      const int from = link.formula.reads[n].link;
      return temporaries_[from >= 0 ? from : number];
    };
    return {link.formula, link.reads_output ? out_ : in_, read(0), read(1), read(2)};
  }

  std::vector<Word> by_plain_loops(std::size_t b, const Boxes& regions, Word& sum) const {
    const auto in = on_host(ins_[b]);
    const auto old = on_host(outs_[b]);
    std::vector<Word> result(old.data(), old.data() + old.size());
    std::vector<std::vector<Word>> values(computes, std::vector<Word>(4 * old.size()));
    const auto place = [&](std::int64_t i, std::int64_t j, std::int64_t k, std::int64_t c) {
      return i + old.extent_int(0) * (j + old.extent_int(1) * (k + old.extent_int(2) * c));
    };
    for (int number = 0; number <= computes; ++number) {
      const Link& link = links_[number];
      const auto temporary = [&](int n, int i, int j, int k, int c) {
        return values[link.formula.reads[n].link][place(i, j, k, c)];
      };
      for (const Box& box : regions) {
        if (box.empty()) continue;
        for (int c = 0; c < link.formula.components; ++c)
          for (int k = box.lo[2] - link.below[2]; k <= box.hi[2] + link.above[2]; ++k)
            for (int j = box.lo[1] - link.below[1]; j <= box.hi[1] + link.above[1]; ++j)
              for (int i = box.lo[0] - link.below[0]; i <= box.hi[0] + link.above[0]; ++i) {
                const Word value =
                    link.formula(temporary, link.reads_output ? old : in, i, j, k, c);
                (number < computes ? values[number] : result)[place(i, j, k, c)] =
                    value + (number < computes ? 0 : old(i, j, k));
                if (number == computes) sum += value;
              }
      }
    }
    return result;
  }

  std::mt19937_64 random_;
  Boxes boxes_;
  std::vector<WordView> ins_, outs_;
  Words in_, out_;
  std::vector<Link> links_;
  std::vector<Temporary<Word>> temporaries_;
};

inline Word total(const std::vector<Word>& sums) {
  return std::accumulate(sums.begin(), sums.end(), Word{0});
}

}  // namespace partita::library_test
