#pragma once

#include <berth/berth.hpp>

namespace berth::bench {

/// While it lives, nothing comes from the user's cache or goes into it.
class CacheOff {
 public:
  CacheOff() { set_tuning_cache({.mode = CacheMode::off}); }
  CacheOff(CacheOff const&) = delete;
  CacheOff& operator=(CacheOff const&) = delete;
  ~CacheOff() { set_tuning_cache(before_); }

 private:
  TuningCache before_ = tuning_cache();
};

}  // namespace berth::bench
