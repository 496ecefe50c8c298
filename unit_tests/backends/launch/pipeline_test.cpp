// The pipeline, as an operation of a user's and an observer see it.

#include <array>
#include <string>
#include <thread>

#include <berth/core/support/thread_cache.hpp>
#include <berth/extend.hpp>

#include "support/hints.hpp"
#include "tools/tune/machine.hpp"

namespace berth::test {
namespace {

using ::testing::ElementsAre;

/// Its second variant takes half the time.
struct TwoWays {
  static constexpr std::array<std::string_view, 2> names{"slow", "quick"};
  static constexpr extend::OperationTraits traits{.variants = names, .composite = true};

  RangePolicy<Recording> items;
  std::string* ran;
  Machine* machine = nullptr;

  struct Part {
    void operator()(std::int64_t /*i*/) const {}
  };

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    LaunchPlan plan = extend::plan_part(request, items, Part{});
    plan.variant = extend::asked_variant(traits, request) == "quick" ? "quick" : "slow";
    return plan;
  }

  void run(LaunchPlan const& plan) const {
    *ran = plan.variant;
    if (machine != nullptr) machine->spend(plan.variant == "quick" ? 1e-3 : 2e-3);
    parallel_for("part", prefer(items, extend::SameSettings(plan.request)), Part{});
  }
};

/// Notes each launch as "(name ... )", with "!" for one that throws.
struct Notes final : detail::LaunchObserver {
  Notes() { detail::hooks.set_observer(detail::ObserverSlot::foreign_tools, this); }
  Notes(Notes const&) = delete;
  Notes& operator=(Notes const&) = delete;
  ~Notes() { detail::hooks.set_observer(detail::ObserverSlot::foreign_tools, nullptr); }

  bool begin(detail::ObservedLaunch const& launch, std::uint64_t& /*event*/) override {
    text.append("(").append(launch.context.identity.name());
    if (launch.plan != nullptr) blocks.push_back(launch.plan->block_size);
    return true;
  }

  void end(detail::ObservedLaunch const& /*launch*/, std::uint64_t /*event*/,
           bool completed) noexcept override {
    text += completed ? ")" : "!)";
  }

  [[nodiscard]] bool idle(bool /*on_gpu*/) const override { return !loaded; }

  bool loaded = true;
  std::string text;
  std::vector<int> blocks;
};

class Pipeline : public WithoutTunings {
 protected:
  Recording space{known_device("h100")};
  RangePolicy<Recording> items{space, 0, 1000};
  std::string ran;
  TwoWays operation{items, &ran};
};

TEST_F(Pipeline, AnOperationTakesPropertiesAndPassesThemOn) {
  Notes notes;
  extend::launch("whole", prefer(items, BlockSize{96}, LaunchBounds<128>{}), operation);
  EXPECT_EQ(ran, "slow");
  EXPECT_EQ(notes.text, "(whole(part))");
  EXPECT_THAT(notes.blocks, ElementsAre(96, 96));
  ASSERT_EQ(space.launches().size(), 1U);
  EXPECT_EQ(status_of(space.launches()[0], "BlockSize"), Status::honoured);
  EXPECT_EQ(status_of(space.launches()[0], "LaunchBounds"), Status::ignored);
}

TEST_F(Pipeline, ARefusedLaunchRunsNothingButIsObserved) {
  Notes const notes;
  EXPECT_FAILS(extend::launch("whole", require(items, BlockSize{5000}), operation),
               "launch 'whole': require(BlockSize)");
  EXPECT_EQ(ran, "");
  EXPECT_THAT(notes.text, ::testing::StartsWith("(whole!)"));
  EXPECT_TRUE(space.launches().empty());
}

TEST_F(Pipeline, AnIdleToolIsPassedByAndHidesNoRule) {
  RangePolicy<Serial> const one(0, 1);
  parallel_for("first", one, TwoWays::Part{});  // It passes the hooks, which read the environment.
  Notes notes;
  notes.loaded = false;
  parallel_for("before", one, TwoWays::Part{});
  notes.loaded = true;
  parallel_for("after", one, TwoWays::Part{});
  EXPECT_EQ(notes.text, "(after)");

  notes.loaded = false;
  EXPECT_FALSE(detail::hooks.in_use(false));
  ScopedHints const hints("block_size=64");
  EXPECT_TRUE(detail::hooks.in_use(false));
}

TEST_F(Pipeline, ARuleChoosesAVariantButNotForDeterministic) {
  ScopedHints const hints("whole: variant=quick; other: variant=none");
  extend::launch("whole", items, operation);
  EXPECT_EQ(ran, "quick");
  EXPECT_EQ(status_of(space.launches().back(), "variant=quick"), Status::honoured);
  extend::launch("whole", prefer(items, Deterministic{}), operation);
  EXPECT_EQ(ran, "slow");
  EXPECT_EQ(status_of(space.launches().back(), "variant=quick"), Status::ignored);
  EXPECT_EQ(status_of(extend::explain_operation("other", items, operation), "variant=none"),
            Status::ignored);
}

TEST_F(Pipeline, ARuleCannotReachARequirementThroughAPart) {
  ScopedHints const hints("block_size=64");
  Notes notes;
  extend::launch("whole", require(items, BlockSize{96}), operation);
  EXPECT_THAT(notes.blocks, ElementsAre(96, 96));
}

TEST_F(Pipeline, TheTunerChoosesAVariantAndTheCacheKeepsIt) {
  Machine machine;
  operation.machine = &machine;
  TuneOptions const options{.measure = machine.options(), .progress = false};
  Tuning const best = extend::tune_operation("whole", items, operation, options);
  EXPECT_EQ(best.report().settings, "Variant 2");
  extend::launch("whole", prefer(items, best), operation);
  EXPECT_EQ(ran, "quick");
  EXPECT_EQ(extend::explain_operation("whole", prefer(items, Tuned{}), operation).variant, "quick");
}

struct Square {
  int number;
  int square;
};

TEST(ThreadCache, MakesEachEntryOnceUntilItIsFull) {
  constexpr int most = 1024;
  int made = 0;
  auto const look_up = [&](int number) {
    return detail::ThreadCache<Square, most>::with_entry(
        [&] { return static_cast<std::size_t>(number / 3); },
        [&](Square const& each) { return each.number == number; },
        [&] { return Square{number, (++made, number * number)}; },
        [](Square const& each) { return each.square; });
  };
  std::thread([&] {
    for (int i = 0; i < 3 * most; ++i) ASSERT_EQ(look_up(i % most), (i % most) * (i % most));
    EXPECT_EQ(made, most);
    EXPECT_EQ(look_up(most), most * most);
    EXPECT_EQ(look_up(7), 49);
    EXPECT_EQ(made, most + 2);
  }).join();
}

}  // namespace
}  // namespace berth::test
