// Which members of a functor are its operators, and what they are called with.

#include <array>
#include <cstdint>
#include <functional>

#include "support/random_hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Operators);

// NOLINTBEGIN(readability-convert-member-functions-to-static): the members' forms are under test

struct AddNumber {
  BERTH_FUNCTION void operator()(int i, int& value) const { value += i + 1; }
};

/// Its members have the operators' names, and are not even for a GPU.
struct UnionFind : AddNumber {
  [[nodiscard]] bool join(int a, int b) const { return a == b; }
  void init(int /*seed*/) {}
  static void final(int const& /*step*/) { ADD_FAILURE() << "it was taken for the operator"; }
};

struct GenericReaders final : AddNumber {
  [[nodiscard]] bool join(auto a, auto b) const { return a == b; }
  static void final(auto const& /*step*/) { ADD_FAILURE() << "it was taken for the operator"; }
};

struct ArrayReaders {
  BERTH_FUNCTION void operator()(int i, int* sums) const { sums[i % 2] += i + 1; }
  [[nodiscard]] static bool join(int const* a, int const* b) { return a == b; }
};

template <class Space, class Functor>
int reduced(Space const& space, Functor const& functor) {
  int value = -1;
  parallel_reduce(RangePolicy(space, 0, 100), functor, value);
  return value;
}

TYPED_TEST(Operators, AreNotMembersThatCannotChangeTheValue) {
  auto const space = this->space();
  EXPECT_EQ(reduced(space, UnionFind{}), 5050);
  EXPECT_EQ(reduced(space, GenericReaders{}), 5050);
  std::array<int, 2> sums{};
  parallel_reduce(RangePolicy(space, 0, 100), ArrayReaders{}, std::span<int>(sums));
  EXPECT_EQ(sums, (std::array{2500, 2550}));
}

struct KeepLargest {
  BERTH_FUNCTION void operator()(int i, int& most) const { most = std::max(most, i + 1); }
};

struct ForwardingAndOverloaded : KeepLargest {
  BERTH_FUNCTION void join(auto&& into, auto&& from) const { into = std::max(into, from); }
  BERTH_FUNCTION void final(int& value) const { value = -value; }
  void final(double /*unrelated*/) const {}
};

TYPED_TEST(Operators, AreFoundAmongOverloads) {
  EXPECT_EQ(reduced(this->space(), ForwardingAndOverloaded{}), -100);
}

#if !BERTH_GPU_COMPILER

struct Stage {};

template <class Functor, class Value = int, class Tag = void>
constexpr bool joins = detail::JoinOf<Functor const, Tag, Value>::exists;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declaration
#define BERTH_WITH_MEMBER(Name, ...) \
  struct Name {                      \
    __VA_ARGS__                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

BERTH_WITH_MEMBER(JoinsByCopy, [[nodiscard]] bool join(int&, int) const noexcept { return true; });
BERTH_WITH_MEMBER(JoinsVolatile, void join(int volatile&, int const volatile&) const {});
BERTH_WITH_MEMBER(JoinsAny, static void join(auto&, auto const&){});
BERTH_WITH_MEMBER(JoinsWrapped, void join(std::reference_wrapper<int>, long, int = 0) const& {});
BERTH_WITH_MEMBER(JoinsTagged, void join(Stage const&, auto&&, int) const {});
BERTH_WITH_MEMBER(JoinsArrays, void join(auto, auto) const {});
BERTH_WITH_MEMBER(JoinsByObject, decltype([](auto&&, auto&&) {}) join;);
BERTH_WITH_MEMBER(AddsByObject, std::plus<> join;);
BERTH_WITH_MEMBER(ReadsReferences, void join(int const&, int const&) const {});

TEST(OperatorForms, CountIfTheyCanChangeTheValue) {
  EXPECT_TRUE(joins<JoinsByCopy>);
  EXPECT_TRUE(joins<JoinsVolatile>);
  EXPECT_TRUE(joins<JoinsAny>);
  EXPECT_TRUE(joins<JoinsWrapped>);
  EXPECT_TRUE((joins<JoinsTagged, int, Stage>));
  EXPECT_TRUE((joins<JoinsArrays, int[]>));
  EXPECT_TRUE(joins<JoinsByObject>);
  EXPECT_FALSE(joins<JoinsTagged>);
  EXPECT_FALSE(joins<JoinsArrays>);
  EXPECT_FALSE(joins<AddsByObject>);
  EXPECT_FALSE(joins<ReadsReferences>);
}

#endif

struct Publish : AddNumber {
  int* published;

  BERTH_FUNCTION void final(int const& sum) const { *published = sum; }
};

TYPED_TEST(Operators, AFinalThatOnlyReadsStandsInForAMissingResult) {
  Buffer<int, TypeParam> published(this->space(), 1);
  parallel_reduce(RangePolicy(this->space(), 0, 100), Publish{{}, published.data()});
  EXPECT_EQ(published.to_host().front(), 5050);
}

/// Its value shows how often it was joined.
struct CountJoins {
  int* nested = nullptr;

  static BERTH_FUNCTION void init(int& joins) { joins = 7; }
  static BERTH_FUNCTION void join(int& into, int const& from) { into += from + 1; }

  BERTH_FUNCTION void operator()(int /*i*/, int& /*joins*/) const {}
  BERTH_FUNCTION void operator()(int /*i*/, int& /*joins*/, bool /*final*/) const {}
  BERTH_FUNCTION void operator()(TeamMember const& /*member*/, int& /*joins*/) const {}

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int joins[3] = {};
    parallel_reduce(TeamThreadRange(member, 0), *this, joins[0]);
    parallel_reduce(ThreadVectorRange(member, 0), *this, joins[1]);
    parallel_scan(TeamVectorRange(member, 0), *this, joins[2]);
    for (int i = 0; i < 3; ++i) atomic_max(nested + i, joins[i]);
  }
};

TYPED_TEST(Operators, WithNoItemsGiveWhatInitGives) {
  auto const space = this->space();
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::array<int, 3> joins{};
    auto const none = prefer(RangePolicy(space, 0, 0), RandomHints{seed});
    parallel_reduce(none, CountJoins{}, joins[0]);
    parallel_scan(none, CountJoins{}, joins[1]);
    parallel_reduce(prefer(TeamPolicy(space, 0, 4), RandomHints{seed}), CountJoins{}, joins[2]);
    EXPECT_EQ(joins, (std::array{7, 7, 7})) << seed;
  }
  Buffer<int, TypeParam> nested(space, 3);
  parallel_for(TeamPolicy(space, 2, 40, 4), CountJoins{nested.data()});
  EXPECT_EQ(nested.to_host(), (std::vector{7, 7, 7}));
}

/// Counts the misaligned operands of its additions.
template <int Alignment>
struct alignas(Alignment) Aligned {
  int sum = 0;
  int misaligned = 0;

  BERTH_FUNCTION Aligned& operator+=(Aligned const& other) {
    // Volatile, or the compiler would take the alignment for granted.
    std::uintptr_t const volatile bits =
        reinterpret_cast<std::uintptr_t>(this) | reinterpret_cast<std::uintptr_t>(&other);
    sum += other.sum;
    misaligned |= other.misaligned | (bits % Alignment != 0 ? 1 : 0);
    return *this;
  }
};

template <int Alignment>
struct AddAligned {
  using Value = Aligned<Alignment>;

  BERTH_FUNCTION void operator()(int /*i*/, Value& value) const { value.sum += one(); }
  BERTH_FUNCTION void operator()(int /*i*/, Value& value, bool /*final*/) const {
    value.sum += one();
  }

  /// Static shared memory moves the start of the dynamic one.
  static BERTH_FUNCTION int one() {
#if BERTH_ON_DEVICE
    __shared__ unsigned counter;
    atomicAdd(&counter, 1U);
#endif
    return 1;
  }
};

template <int Alignment>
struct AddAlignedArray {
  BERTH_FUNCTION void operator()(int i, Aligned<Alignment>* values) const {
    AddAligned<Alignment>{}(i, *values);
  }
};

template <int Alignment, class Space>
void expect_aligned(Space const& space) {
  for (int const items : {100, 100'000}) {
    std::array<Aligned<Alignment>, 3> values{};
    RangePolicy const range(space, 0, items);
    parallel_scan(range, AddAligned<Alignment>{}, values[0]);
    parallel_reduce(range, AddAligned<Alignment>{}, values[1]);
    parallel_reduce(range, AddAlignedArray<Alignment>{}, std::span(&values[2], 1));
    for (auto const& value : values) {
      EXPECT_EQ(value.sum, items);
      EXPECT_EQ(value.misaligned, 0) << Alignment << " " << &value - values.data();
    }
  }
}

TYPED_TEST(Operators, GetAlignedValues) {
  expect_aligned<32>(this->space());
  expect_aligned<128>(this->space());
}

// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace
}  // namespace berth::test
