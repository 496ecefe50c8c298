// Compiled with -fno-rtti, where the compiler may give two lambdas one name.

#include <iostream>

#include <berth/berth.hpp>

int main() try {
  berth::RangePolicy const range(berth::Serial{}, 0, 1);
  auto const first = berth::explain(range, [](int /*i*/) {}).name();
  auto const second = berth::explain(range, [](int /*i*/) {}).name();
  std::cout << first << '\n' << second << '\n';
  return first != second && first.find("lambda") != std::string_view::npos ? 0 : 1;
} catch (...) {
  return 2;
}
