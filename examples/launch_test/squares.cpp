// The library's GPU code.

#include "squares.hpp"

template void squares::fill(berth::Cuda const&, std::span<double>);
