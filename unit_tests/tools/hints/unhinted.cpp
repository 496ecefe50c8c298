// A program with no hint in its source, and no label but "work".

#include <iostream>
#include <mutex>
#include <set>
#include <thread>

#include <berth/berth.hpp>

namespace {

void step(std::set<std::thread::id>& threads, std::mutex& mutex) {
  berth::RangePolicy const range(berth::DefaultHostSpace{}, 0, 64);
  berth::parallel_for("work", range, [&](int /*i*/) {
    std::scoped_lock const lock(mutex);
    threads.insert(std::this_thread::get_id());
  });
  berth::parallel_for("work", range, [](int /*i*/) {});
  berth::parallel_for(range, [](int /*i*/) {});
  berth::parallel_for(range, [](int /*i*/) {});
}

}  // namespace

/// An argument is given to `set_hints`.
int main(int argc, char** argv) try {
  std::cerr << "main starts\n";
  if (argc > 1) berth::set_hints(argv[1]);
  std::set<std::thread::id> threads;
  std::mutex mutex;
  for (int i = 0; i < 20'000; ++i) step(threads, mutex);
  std::cout << threads.size() << ' ' << berth::DefaultHostSpace::concurrency() << '\n';
} catch (...) {
  return 1;
}
