#include "cli/tune/input.hpp"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

namespace berth::apps::tuner {
namespace {

constexpr char const* cannot_repeat = "standard input cannot be passed on";

}  // namespace

RepeatedInput::RepeatedInput() {
  int const flags = fcntl(STDIN_FILENO, F_GETFL);
  // `nohup` leaves it open for writing alone.
  if (flags < 0 || (flags & O_ACCMODE) == O_WRONLY || isatty(STDIN_FILENO) == 1) return;
  file_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  source_ = file_start_ >= 0 ? Source::file : Source::stream;
}

detail::Descriptor RepeatedInput::start() {
  if (source_ == Source::none) return {open("/dev/null", O_RDONLY | O_CLOEXEC), cannot_repeat};
  if (source_ == Source::file) {
    if (lseek(STDIN_FILENO, file_start_, SEEK_SET) < 0) detail::fail_call(cannot_repeat);
    return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), cannot_repeat};
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) detail::fail_call(cannot_repeat);
  writing_.emplace(ends[1], cannot_repeat);
  if (fcntl(ends[1], F_SETFL, O_NONBLOCK) != 0) detail::fail_call(cannot_repeat);
  sent_ = 0;
  close_at_end();
  return {ends[0], cannot_repeat};
}

pollfd RepeatedInput::awaited() const {
  if (!writing_) return {-1, 0, 0};
  if (sent_ == recorded_.size()) return {STDIN_FILENO, POLLIN, 0};
  return {writing_->get(), POLLOUT, 0};
}

void RepeatedInput::pass_on() {
  if (!writing_) return;
  if (sent_ == recorded_.size()) {
    record_more();
  } else if (auto const count = write(writing_->get(), &recorded_[sent_], recorded_.size() - sent_);
             count >= 0) {
    sent_ += static_cast<std::size_t>(count);
  } else if (errno == EPIPE) {
    writing_.reset();  // The program wants no more.
  } else if (errno != EAGAIN && errno != EINTR) {
    detail::fail_call(cannot_repeat);
  }
  close_at_end();
}

void RepeatedInput::record_more() {
  constexpr std::size_t most_gibibytes = 1;
  std::array<char, std::size_t{1} << 16> buffer{};
  auto const count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) detail::fail_call(cannot_repeat);
  if (count > 0) recorded_.append(buffer.data(), static_cast<std::size_t>(count));
  recorded_all_ = count == 0;
  if (recorded_.size() > most_gibibytes << 30) {
    detail::fail(cannot_repeat, ": it has over ", most_gibibytes, " GiB; give it as `< FILE`");
  }
}

void RepeatedInput::close_at_end() {
  if (recorded_all_ && sent_ == recorded_.size()) writing_.reset();
}

}  // namespace berth::apps::tuner
