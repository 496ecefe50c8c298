// Where tunings are kept between runs.
#pragma once

#include <cstdint>
#include <string>

namespace berth {

enum class CacheMode : std::uint8_t {
  off,        ///< No tuning is looked up or kept.
  read_only,  ///< The file's tunings are applied. New ones last as long as the process.
  learn,      ///< New ones are also merged into the file.
  /// As `learn`, but `Tuned` launches search whatever that costs, and go on with it in the next
  /// run.
  search
};

/// At first, these come from BERTH_TUNING_CACHE, BERTH_TUNING_MODE and BERTH_TUNING_VERSION.
struct TuningCache {
  std::string path{};  ///< With none, tunings last as long as the process.
  CacheMode mode = CacheMode::learn;
  /// Tunings of another version are not applied. With none, it is the executable's build ID.
  std::string version{};
};

[[nodiscard]] TuningCache tuning_cache();

/// Saves what is still unsaved, forgets all tunings, and goes on with `cache`.
void set_tuning_cache(TuningCache const& cache);

/// Merges what `Tuned` launches have learnt into the file, as the end of the program does. Returns
/// false if a tuning could not be saved; the cause is reported once, on standard error.
bool save_tuning_cache();

}  // namespace berth
