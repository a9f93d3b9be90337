// One rank's Views on a RandomMesh, and the checks that the tests with and without MPI share.
#pragma once

#include "tests/library/random_mesh.hpp"
#include "tests/library/support.hpp"

namespace partita::library_test {

constexpr double any_value = -1e9;  // as an expectation

template <class T, class Order>
class MeshField {
 public:
  using View = Kokkos::View<T****, Order>;
  static constexpr bool left = std::is_same_v<Order, Kokkos::LayoutLeft>;

  MeshField(const RandomMesh& mesh, const Halo& halo, int components)
      : mesh_(mesh), boxes_(halo.own_boxes()), components_(components) {
    for (const int p : boxes_) {
      const Point n = mesh.view_cells(p).extents();
      views_.push_back(left ? View("u", n[0], n[1], n[2], components)
                            : View("u", components, n[2], n[1], n[0]));
    }
    pack = detail::views_are_ijk && !left ? Pack<View>(Exec(), views_, IndexOrder::kji)
                                          : partita::pack(Exec(), views_);
    reset();
  }

  // value_of(box, cell, component)
  template <class ValueOf>
  void set(const ValueOf& value_of) const {
    for (std::size_t b = 0; b < boxes_.size(); ++b) {
      const auto host = Kokkos::create_mirror_view(views_[b]);
      each_value(boxes_[b], host, [&](T& value, const Point& cell, int c) {
        value = static_cast<T>(value_of(boxes_[b], cell, c));
      });
      Kokkos::deep_copy(views_[b], host);
    }
  }

  void reset(double scale = 1) const {
    set([&](int p, const Point& cell, int c) { return scale * mesh_.before(p, cell, c); });
  }

  // visit(box, cell, value), but for the ghost cells.
  template <class Visit>
  void for_each_own(const Visit& visit, int component = 0) const {
    for (std::size_t b = 0; b < boxes_.size(); ++b)
      each_value(boxes_[b], on_host(views_[b]), [&](T& value, const Point& cell, int c) {
        if (c == component && mesh_.axes_beyond(boxes_[b], cell) == 0)
          visit(boxes_[b], cell, value);
      });
  }

  // Over this rank's uncovered cells, by their volume.
  double total(int component) const {
    long double sum = 0;
    for_each_own(
        [&](int p, const Point& cell, double value) {
          const int level = mesh_.layout[p].level;
          if (!mesh_.dense.is_covered(level, cell))
            sum += value / box_of_size(mesh_.layout.ratios_between(0, level)).volume();
        },
        component);
    return static_cast<double>(sum);
  }

  // expected(box, cell, component). Gives the first value that differs, or nothing.
  template <class Expected>
  std::string difference(const Expected& expected) const {
    std::ostringstream first;
    for (std::size_t b = 0; b < boxes_.size(); ++b) {
      each_value(boxes_[b], on_host(views_[b]), [&](T& value, const Point& cell, int c) {
        const double wanted = expected(boxes_[b], cell, c);
        const double tolerance = 16 * std::numeric_limits<T>::epsilon() * largest_start_value;
        if (wanted != any_value && !(std::abs(value - wanted) <= tolerance) && first.tellp() == 0)
          first << "box " << boxes_[b] << ", cell " << to_string({cell, cell}, 3) << ", component "
                << c << " is " << value << ", not " << wanted;
      });
    }
    return first.str();
  }

  Pack<View> pack;

 private:
  template <class Host, class Visit>
  void each_value(int p, const Host& host, const Visit& visit) const {
    const Box cells = mesh_.view_cells(p);
    for (int c = 0; c < components_; ++c)
      for_each_point(cells, [&](const Point& cell) {
        visit(host.data()[c * cells.cells() + offset_in(cells, cell)], cell, c);
      });
  }

  const RandomMesh& mesh_;
  std::vector<int> boxes_;
  int components_;
  std::vector<View> views_;
};

// Two fields of different types and orders, of which one is exchanged only in part.
struct RankOfMesh {
  RankOfMesh(const RandomMesh& mesh, const Distribution& distribution)
      : mesh(mesh), halo(Exec(), mesh.layout, mesh.spec, distribution) {}

  void reset(double scale) const {
    doubles.reset(scale);
    floats.reset(scale);
  }

  auto some_floats() const { return with_vector(components(floats.pack, 1, 3), 2); }
  void begin() const { halo.begin(some_floats(), doubles.pack); }
  void average_down() const { halo.average_down(components(floats.pack, 1, 3), doubles.pack); }

  using Outcome = double (*)(const RandomMesh&, int, const Point&, int, int first_of_vector);

  std::string difference(Outcome outcome) const {
    return doubles.difference([&](int p, const Point& cell, int c) {
      return outcome(mesh, p, cell, c, RandomMesh::no_vector);
    }) + floats.difference([&](int p, const Point& cell, int c) {
      return c >= 1 && c <= 3 ? outcome(mesh, p, cell, c, 2) : mesh.before(p, cell, c);
    });
  }

  static double filled(const RandomMesh& mesh, int p, const Point& cell, int c, int vector) {
    return mesh.after_fill(p, cell, c, vector);
  }
  static double averaged(const RandomMesh& mesh, int p, const Point& cell, int c, int /*vector*/) {
    return mesh.after_averaging(p, cell, c);
  }

  const RandomMesh& mesh;
  Halo halo;
  MeshField<double, Kokkos::LayoutLeft> doubles{mesh, halo, 2};
  MeshField<float, Kokkos::LayoutRight> floats{mesh, halo, 5};
};

}  // namespace partita::library_test
