// Reads LIBSVM files. docs/libsvm.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::apps {

/// A file is read into memory whole, so a larger one is refused.
inline constexpr std::uintmax_t max_libsvm_bytes = std::uintmax_t{1} << 30;

/// Labelled rows in compressed sparse form. Only the features that occur have a place.
struct SparseRows {
  std::vector<float> labels;   ///< If all were +1 or -1, each -1 has become 0.
  std::vector<float> weights;  ///< 1 where a row gives none.
  std::int64_t weighted_rows = 0;
  bool signed_labels = false;  ///< Whether a -1 has become 0.

  std::vector<std::uint64_t> feature_numbers;  ///< As in the file, ascending.
  std::vector<std::int64_t> row_offsets{0};
  std::vector<std::int32_t> features;  ///< Places in `feature_numbers`, ascending within a row.
  std::vector<double> values;
};

/// Throws Error, naming the file, the cause and the line.
SparseRows read_libsvm(std::string const& path);

/// The same for a file's contents.
SparseRows parse_libsvm(std::string bytes);

}  // namespace berth::apps
