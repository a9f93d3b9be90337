#include <iostream>
#include <partita/partita.hpp>

using Field = Kokkos::View<double***, Kokkos::LayoutLeft>;

void compare_pressure(const std::vector<partita::Box>& boxes) {
  Kokkos::DefaultExecutionSpace exec;
  const auto make_field = [&](double value) {
    std::vector<Field> views;
    for (const partita::Box& box : boxes)
      Kokkos::deep_copy(views.emplace_back("field", box.extent(0), box.extent(1), box.extent(2)),
                        value);
    return partita::pack(exec, views);
  };
  const auto density = make_field(1.2), energy = make_field(2.5), pressure = make_field(0);

  const auto kernel = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    pressure[b](i, j, k) = 0.4 * density[b](i, j, k) * energy[b](i, j, k);
  };
  std::cout << partita::compare("pressure", partita::Plan(exec, boxes), kernel);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  std::vector<partita::Box> boxes;  // put your own here, in the indices of their Views
  for (int b = 0; b < 1000; ++b) boxes.push_back({{0, 0, 0}, {7 + b % 25, 7 + b % 9, 7 + b % 17}});
  compare_pressure(boxes);
}
