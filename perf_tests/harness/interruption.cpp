#include "harness/interruption.hpp"

#include <atomic>
#include <csignal>
#include <memory>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <berth/core/error.hpp>

namespace berth::bench {
namespace {

/// Whoever takes it out owns it: the handler can run on any thread, at any time.
std::atomic<std::string*> last_words = nullptr;
std::atomic<bool> interrupted = false;

void print_and_end(int signal) {
  if (interrupted.exchange(true)) return;  // `timeout` sends its signal twice.
  std::string const* const text = last_words.exchange(nullptr);
  for (std::string_view rest = text != nullptr ? *text : std::string_view(); !rest.empty();) {
    ssize_t const written = write(STDOUT_FILENO, rest.data(), rest.size());
    if (written <= 0) break;
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  if (std::signal(signal, SIG_DFL) == SIG_ERR || std::raise(signal) != 0) _exit(128 + signal);
}

void handle_signals() {
  for (int const signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    if (sigaction(signal, nullptr, &before) != 0 ||
        (before.sa_handler != SIG_IGN && std::signal(signal, print_and_end) == SIG_ERR)) {
      throw Error("cannot handle signal " + std::to_string(signal));
    }
  }
}

}  // namespace

void print_if_interrupted(std::string text) {
  std::unique_ptr<std::string> const earlier(last_words.exchange(new std::string(std::move(text))));
  if (!earlier) handle_signals();
}

}  // namespace berth::bench
