// What the spread suite times, and what it asks of an implementation.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace berth::bench {

/// Complex strengths on a periodic grid with the same nodes along each axis.
struct SpreadProblem {
  std::string name;
  int dimensions = 3;
  int nodes = 0;  ///< Along one axis.
  std::int64_t points = 0;
  double cluster_side = 1;   ///< As a share of each axis.
  double cluster_share = 0;  ///< Of the points. The others are uniform.
  bool single = true;        ///< Float at a tolerance of 1e-5, or else double at 1e-9.

  enum class Purpose : std::uint8_t {
    peers,    ///< Every step, beside the peers.
    density,  ///< Execution alone, beside the peers.
    scale,    ///< Berth with no hint.
    choice,   ///< Auto beside each method.
    map       ///< The same, over a regular table of sizes and densities.
  };
  Purpose purpose = Purpose::peers;

  [[nodiscard]] int width() const { return single ? 6 : 10; }
  /// Safely inside the range that gives `width()`.
  [[nodiscard]] double tolerance() const { return single ? 2e-5 : 2e-9; }
  [[nodiscard]] std::int64_t cells() const;
};

/// With `points`, each is shrunk or grown as the one of 2^24 points must be to have that many.
std::vector<SpreadProblem> spread_problems(std::int64_t points);

/// One plan of one implementation. The pointers are to the problem's types, in the space's memory.
class Spreading {
 public:
  Spreading() = default;
  Spreading(Spreading const&) = delete;
  Spreading& operator=(Spreading const&) = delete;
  virtual ~Spreading() = default;

  virtual void set_points(std::array<void*, 3> const& coordinates) = 0;
  /// Spreads or interpolates, as it was made to.
  virtual void execute(void* values, void* grid) = 0;
};

// These exist only if CMake found the peer. They throw Error for a problem that it refuses.

std::unique_ptr<Spreading> make_finufft(SpreadProblem const& problem, bool interpolates);
/// `method` is its `gpu_method`. It runs on the default stream.
std::unique_ptr<Spreading> make_cufinufft(SpreadProblem const& problem, bool interpolates,
                                          int method);

}  // namespace berth::bench
