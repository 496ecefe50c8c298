#include <algorithm>
#include <cmath>
#include <iostream>

#include <unistd.h>

#include <berth/tools/tune/offline/progress.hpp>

namespace berth::detail {

Progress::Progress(std::ostream* out, std::string_view label)
    : out_(out), label_(label.substr(0, 24)) {
  // A line that wraps, or holds a control character, cannot be rewritten.
  std::ranges::replace_if(label_, [](char each) { return each < ' ' || each > '~'; }, '?');
}

Progress::~Progress() {
  if (width_ > 0) *out_ << '\r' << std::string(width_, ' ') << '\r' << std::flush;
}

std::ostream* Progress::terminal() {
  return isatty(STDERR_FILENO) == 1 ? &std::cerr : nullptr;
}

void Progress::show(std::string_view stage, int tried, double gain, double elapsed) {
  constexpr double interval = 0.1;
  if (out_ == nullptr || (width_ > 0 && elapsed - shown_at_ < interval)) return;
  shown_at_ = elapsed;
  std::string line = "tuning '" + label_ + "': " + std::string(stage) + ", " +
                     std::to_string(tried) + " tried, best " +
                     std::to_string(std::lround(100 / gain)) + "% of default, " +
                     std::to_string(std::lround(elapsed)) + " s";
  width_ = std::max(width_, line.size());
  line.resize(width_, ' ');
  *out_ << '\r' + line << std::flush;
}

}  // namespace berth::detail
