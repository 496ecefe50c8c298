// Tunes a kernel's launch and its unrolling, and then lets another kernel learn as it runs.

#include <iostream>

#include <berth/berth.hpp>

namespace {

constexpr int size = 1 << 16;
constexpr int terms = 16;

template <int Unroll>
struct AddTerms {
  int* sums;

  BERTH_FUNCTION void operator()(int i) const {
    for (int term = 0; term < terms; term += Unroll) {
      int part = 0;
      for (int k = 0; k < Unroll; ++k) part += term + k;
      sums[i] += part;
    }
  }
};

}  // namespace

int main() try {
  berth::DefaultSpace const space;
  berth::RangePolicy const range(space, 0, size);
  berth::Buffer<int> sums(space, size);

  berth::Factory const factory([&](berth::Parameters const& parameters) {
    return berth::with_constant<1, 4>(parameters["unroll"],
                                      [&](auto unroll) { return AddTerms<unroll>{sums.data()}; });
  });
  berth::Tuning const best = berth::tune("terms", range, factory,
                                         {.parameters = {{"unroll", {1, 4}}},
                                          .reset = [&] { sums.zero(); },
                                          .validate = [&] { return sums.to_host().back() == 120; },
                                          .measure = {.budget_seconds = 1}});
  std::cout << best;
  factory(best.parameters(), [&](auto const& functor) {
    berth::parallel_for("terms", berth::prefer(range, best), functor);
  });

  auto const learning = berth::prefer(range, berth::Tuned{});
  for (int step = 0; step < 99; ++step) {
    berth::parallel_for("step", learning, AddTerms<4>{sums.data()});
    space.fence();
  }
  std::cout << berth::explain("step", learning, AddTerms<4>{}) << "Each sum is "
            << sums.to_host().front() << '\n';
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
