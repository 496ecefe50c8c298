#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <vector>

#include <berth/core/kernel_name.hpp>
#include <berth/core/type_name.hpp>

namespace berth::detail {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::string_view without_parameters(std::string_view signature) {
  if (!signature.ends_with(')')) return signature;
  int depth = 0;
  for (std::size_t i = signature.size(); i-- > 0;) {
    if (signature[i] == ')') ++depth;
    if (signature[i] == '(' && --depth == 0) return signature.substr(0, i);
  }
  return signature;
}

/// Reads backwards, since a result such as `enable_if<(N > 2)>::type` may have any brackets.
std::string_view without_result(std::string_view function) {
  if (function.starts_with("void ")) return function.substr(function.find(' ') + 1);
  int parentheses = 0;
  int angles = 0;
  for (std::size_t i = function.size(); i-- > 0;) {
    char const c = function[i];
    if (c == ')') ++parentheses;
    if (c == '(') --parentheses;
    if (parentheses > 0) continue;
    if (c == '>') ++angles;
    if (c == '<') --angles;
    if (c == ' ' && angles == 0) return function.substr(i + 1);
  }
  return function;
}

/// nvcc puts static functions into a namespace whose name changes from build to build.
std::string without_file_namespaces(std::string_view function) {
  std::string text(function);
  for (std::size_t at = 0; (at = text.find("_INTERNAL_", at)) != nowhere;) {
    std::size_t const end = text.find_first_of(":<>(), ", at);
    bool const begins_name = at == 0 || std::string_view(":<(&, ").find(text[at - 1]) != nowhere;
    if (begins_name && end != nowhere && text[end] == ':') {
      text.erase(at, end + 2 - at);
    } else {
      ++at;
    }
  }
  return text;
}

std::string function_of(std::string_view signature) {
  return without_file_namespaces(without_result(without_parameters(signature)));
}

/// A simplified name such as `berth::detail::RangeMap<void, int>`, taken apart.
class Instance {
 public:
  explicit Instance(std::string_view text)
      : qualified_(text.substr(0, text.find('<'))), arguments_(template_arguments(text)) {}

  [[nodiscard]] bool in(std::string_view scope) const { return qualified_.starts_with(scope); }
  /// Without namespaces and arguments.
  [[nodiscard]] std::string_view name() const {
    return qualified_.substr(qualified_.rfind(':') + 1);
  }
  [[nodiscard]] std::vector<std::string_view> const& arguments() const { return arguments_; }
  /// Empty beyond the last.
  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return i < arguments_.size() ? arguments_[i] : std::string_view();
  }

 private:
  std::string_view qualified_;
  std::vector<std::string_view> arguments_;
};

struct LaunchTypes {
  std::string_view functor{};
  std::string_view tag{};
  std::string_view pattern = "for";
  std::string domain{};
  std::string variant{};  ///< Each of its parts begins with a comma.

  [[nodiscard]] NameAndForm spelled() const {
    NameAndForm result{std::string(functor), std::string(pattern) + ", " + domain + variant};
    if (!tag.empty() && tag != "void") result.name.append("/").append(tag);
    return result;
  }
};

std::string range_of(std::string_view index) {
  return std::string("range of ").append(index);
}

std::string box_of(Instance const& rank, std::string_view index) {
  return std::string("rank-").append(rank[0].substr(0, 1)).append(" box of ").append(index);
}

/// The numbers may have a suffix, as in `256u`.
std::string bounded_by(std::string_view threads, std::string_view blocks) {
  auto const digits = [](std::string_view text) { return text.substr(0, text.find('u')); };
  return std::string(", bounded ").append(digits(threads)).append("x").append(digits(blocks));
}

/// Takes a loop over a range, a box or teams.
void read_berth_domain(Instance const& loop, LaunchTypes& launch) {
  std::string_view const name = loop.name();
  if (name == "ItemLoop" || name == "OneItem") {
    Instance const map(loop[0]);
    launch.domain = map.name() == "BoxMap" ? box_of(Instance(map[1]), map[2]) : range_of(map[1]);
    launch.tag = map[0];
    if (name == "OneItem") launch.variant = ", one item";
  } else if (name == "TeamLoop" || name == "ForeignTeamLoop") {
    launch.domain = "teams";
    launch.tag = loop[0];
  }
}

/// Takes a loop of backends/gpu/variants.hpp. Where loops nest, the outer one has the tag.
void read_berth_loop(Instance const& loop, LaunchTypes& launch) {
  auto const tag_of_reduction = [](std::string_view reduction) {
    return Instance(Instance(reduction)[0])[1];
  };
  std::string_view const name = loop.name();
  if (name == "ReduceLoop" || name == "ScatterLoop") {
    read_berth_domain(Instance(loop[0]), launch);
    launch.pattern = name == "ReduceLoop" ? "reduce" : "scatter";
    launch.tag = name == "ReduceLoop" ? tag_of_reduction(loop[1]) : loop[1];
  } else if (name == "ScanLoop") {
    launch.pattern = "scan";
    launch.domain = range_of(loop[0]);
    launch.tag = tag_of_reduction(loop[1]);
  } else {
    read_berth_domain(loop, launch);
  }
}

std::optional<NameAndForm> berth_kernel_name(Instance const& kernel) {
  bool const bounded = kernel.name() == "bounded_kernel";
  if (!kernel.in("berth::detail::") || (!bounded && kernel.name() != "plain_kernel")) return {};
  LaunchTypes launch{.functor = kernel[1]};
  read_berth_loop(Instance(kernel[2]), launch);
  if (launch.domain.empty()) return {};
  if (bounded) launch.variant += bounded_by(kernel[3], kernel[4]);
  return launch.spelled();
}

bool is_integer_type(std::string_view type) {
  if (type.starts_with("unsigned ")) type.remove_prefix(type.find(' ') + 1);
  return type == "int" || type == "long" || type == "long long" || type == "short" ||
         type == "char";
}

/// A Kokkos policy takes its traits in any order. The work tag is the one of no other kind.
void read_kokkos_policy(Instance const& policy, LaunchTypes& launch) {
  constexpr std::array<std::string_view, 10> other_traits{"Cuda",
                                                          "HIP",
                                                          "Schedule",
                                                          "LaunchBounds",
                                                          "ImplWorkItemProperty",
                                                          "Device",
                                                          "IsGraphKernelTag",
                                                          "DesiredOccupancy",
                                                          "MaximizeOccupancy",
                                                          "StaticBatchSize"};
  std::string_view index = "default index";
  std::string_view rank;
  for (std::string_view const text : policy.arguments()) {
    Instance const trait(text);
    bool const of_kokkos = trait.in("Kokkos::");
    if (is_integer_type(text)) {
      index = text;
    } else if (of_kokkos && trait.name() == "IndexType") {
      index = trait[0];
    } else if (of_kokkos && trait.name() == "Rank") {
      rank = text;
    } else if (text != "void" &&
               (!of_kokkos || std::ranges::count(other_traits, trait.name()) == 0)) {
      launch.tag = text;
    }
  }
  if (policy.name().starts_with("TeamPolicy")) {
    launch.domain = "teams";
  } else {
    launch.domain = rank.empty() ? range_of(index) : box_of(Instance(rank), index);
  }
}

std::optional<NameAndForm> kokkos_kernel_name(Instance const& kernel) {
  constexpr std::string_view infix = "_parallel_launch_";
  auto const at = kernel.name().find(infix);
  Instance const driver(kernel[0]);
  if (!kernel.in("Kokkos::") || at == nowhere || driver.arguments().size() < 2) return {};
  LaunchTypes launch{.functor = driver[0]};
  if (driver.name() == "ParallelReduce") {
    launch.pattern = "reduce";
  } else if (driver.name().starts_with("ParallelScan")) {
    launch.pattern = "scan";
  } else if (driver.name() != "ParallelFor") {
    return {};
  }
  for (std::string_view const wrapper :
       {"CombinedFunctorReducer", "CombinedReductionFunctorWrapper"}) {
    Instance const functor(launch.functor);
    if (functor.in("Kokkos::") && functor.name() == wrapper) launch.functor = functor[0];
  }
  read_kokkos_policy(Instance(driver[1]), launch);
  // Kokkos passes the functor in local, constant or global memory, with a kernel for each.
  std::string_view const memory = kernel.name().substr(at + infix.size());
  launch.variant = std::string(", Kokkos ").append(memory.substr(0, memory.find('_')));
  if (kernel.arguments().size() == 3) launch.variant += bounded_by(kernel[1], kernel[2]);
  return launch.spelled();
}

}  // namespace

std::string_view without_file_id(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find(".intern."));
  // "__nv_static_", the length of the file's text, '_', that text, '_', and the symbol.
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  char const* const end = symbol.data() + symbol.size();
  std::string_view const rest(std::from_chars(symbol.data() + prefix.size(), end, length).ptr, end);
  return length > 0 && rest.size() > 2 && length < rest.size() - 2 ? rest.substr(length + 2)
                                                                   : symbol;
}

std::string readable_function_name(std::string_view symbol) {
  symbol = without_file_id(symbol);
  auto const signature = symbol.starts_with("_Z") ? demangled(symbol) : std::nullopt;
  std::string const function = signature ? function_of(*signature) : std::string(symbol);
  // The hash is of the simplified text, since a symbol can change from build to build.
  return shortened_name(function, simplified_name(function));
}

NameAndForm kernel_name(std::string_view signature) {
  std::string const function = simplified_name(function_of(signature));
  Instance const kernel(function);
  if (auto name = berth_kernel_name(kernel)) return *name;
  return kokkos_kernel_name(kernel).value_or(NameAndForm{.name = function});
}

}  // namespace berth::detail
