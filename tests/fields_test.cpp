// Where the blocks of a field lie in memory.
#include "miniapp/fields/cells.hpp"
#include "miniapp/fields/mesh.hpp"

#include <gtest/gtest.h>

#include "tests/random_layouts.hpp"

namespace partita::test {
namespace {

TEST(Fields, LargeBlocksStartWhereAWarpsLoadDoes) {
  Random random(1);
  const Layout layout = uneven_grid({150, 130, 1}, 2, 33, 60, random, {});
  const Field<double> field = make_field("aligned", Storage::compact(layout, 2));
  const std::int64_t stride = field.storage->blocks[0].component_stride;
  ASSERT_EQ(static_cast<std::int64_t>(field.values.size()), 2 * stride);
  for (const int c : {0, 1})
    for (int p = 0; p < layout.size(); ++p)
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(field.first_of(p) + c * stride) % 256, 0U);
}

// Left to the allocator, fields of these sizes lie a page or two apart, modulo 1 MB.
TEST(Fields, AHostsLargeFieldsStartFarApartWithinAMegabyte) {
  if (on_gpu) GTEST_SKIP() << "a GPU's fields are only aligned";
  constexpr std::uintptr_t megabyte = 1 << 20;
  for (const std::int64_t cells : {(5 << 20) - 512, 5 << 20}) {
    const Layout layout = even_grid({cells, 1, 1}, 1, {cells, 1, 1}, {});
    const Storage storage = Storage::compact(layout);
    const std::array fields{make_field("a", storage), make_field("b", storage),
                            make_field("c", storage)};
    const auto address = [&](int n) {
      return reinterpret_cast<std::uintptr_t>(fields[n].values.data());
    };
    for (int n = 0; n < 3; ++n) {
      const std::uintptr_t apart = (address(n) - address((n + 1) % 3)) % megabyte;
      EXPECT_GE(std::min(apart, megabyte - apart), megabyte / 8);
      EXPECT_EQ(address(n) % 256, 0U);
    }
  }
}

// The stencil reads there, while another task may be writing any other box.
TEST(Fields, SpareCellsSurroundEveryBox) {
  for (int seed = 0; seed < 12; ++seed) {
    const int dimensions = 1 + seed % 3;
    const int radius = 1 + seed % 4;
    const Layout layout = random_cut(
        box_of_size({40, dimensions > 1 ? 9 : 1, dimensions > 2 ? 9 : 1}), dimensions, seed);
    const Storage storage = Storage::compact(layout, 1, radius);
    for (int p = 0; p < layout.size(); ++p) {
      const auto end_of = [&](int q) { return storage.blocks[q].start + layout[q].box.cells(); };
      const std::int64_t reach = radius * (dimensions == 3 ? layout[p].box.extent(0) : 1);
      EXPECT_GE(storage.blocks[p].start - reach, p > 0 ? end_of(p - 1) : 0);
      EXPECT_LE(end_of(p) + reach,
                p + 1 < layout.size() ? storage.blocks[p + 1].start : storage.size);
    }
    EXPECT_LE(storage.size, Storage::estimate_compact(layout, radius));
  }
}

TEST(Fields, AGhostCellBeyondAPeriodicSideIsSeededAsItsImage) {
  const Layout layout = even_grid({3, 2, 1}, 2, {3, 2, 1}, {});
  const Box frame = grown(layout[0].box, 4, 2);
  const Field<double> field = make_field("u", Storage::in_frames(layout, {frame}, 2));
  Cells(*field.storage, {{4, 4, 4}, {true, false, false}}).set(field, Seeds{});
  const std::vector<double> values = download(field.values);
  for_each_point(frame, [&](const Point& cell) {
    EXPECT_EQ(values[frame.cells() + offset_in(frame, cell)],
              seed((cell[0] + 6) % 3, cell[1], 0, 1));
  });
}

TEST(Fields, ACheckNamesTheFirstWrongCell) {
  const Layout layout = even_grid({8, 4, 1}, 2, {4, 4, 1}, {});
  const Field<double> field = make_field("u", Storage::compact(layout, 2));
  const Cells cells(*field.storage);
  cells.set(field, Seeds{});
  EXPECT_EQ(cells.check(field, Seeds{}).fault, "");

  const auto set = [&](const Point& cell, double value) {
    const StoredBlock& block = field.storage->blocks[1];
    Kokkos::deep_copy(Kokkos::subview(field.values, block.offset(cell) + block.component_stride),
                      value);
  };
  set({5, 2, 0}, 9);
  set({4, 3, 0}, 9);
  const std::string fault = cells.check(field, Seeds{}).fault;
  EXPECT_THAT(fault, testing::StartsWith("component 1 is wrong in 2 cells. Cell (5, 2, 0) should"));
  EXPECT_THAT(fault, testing::EndsWith("but is 9"));
  set({6, 0, 0}, std::nan(""));
  const Check spoilt = cells.check(field, Seeds{});
  EXPECT_THAT(spoilt.fault, testing::HasSubstr("never written"));
  EXPECT_FALSE(spoilt.largest_error.has_value());
}

struct CapturesThree {
  Pack<FieldView<const double>> from;
  Pack<FieldView<double>> to;
  ReducedValue factor;
};

TEST(Fields, AMeshFindsThemInWhatAKernelCaptures) {
  using testing::ElementsAre;
  Mesh mesh(even_grid({8, 4, 1}, 2, {4, 4, 1}, {}), {}, Mesh::Purpose::running);
  const Field<double> u = mesh.add_field<double>("u", 1), v = mesh.add_field<double>("v", 1);
  const ReducedValue dt = mesh.add_reduced_value("dt");
  const Accesses uses = mesh.accesses_of(captured_packs(CapturesThree{u.read_only, v.pack, dt}));
  EXPECT_THAT(uses.reads, ElementsAre(u.number));
  EXPECT_THAT(uses.writes, ElementsAre(v.number));
  EXPECT_THAT(uses.values_read, ElementsAre(dt.number));

  const CapturesThree unknown{u.read_only, pack_of<double>(v, {0}), dt};
  EXPECT_THAT([&] { mesh.accesses_of(captured_packs(unknown)); },
              testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("no field of its mesh")));
}

}  // namespace
}  // namespace partita::test
