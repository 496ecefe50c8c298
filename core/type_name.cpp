#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <cxxabi.h>

#include <berth/core/type_name.hpp>

namespace berth::detail {
namespace {

constexpr std::size_t longest_type_name = 200;

/// Text is copied once for each bracket around it, so this bound keeps the work linear.
constexpr std::size_t deepest_type_nesting = 128;

bool is_identifier_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The type as C++ text, or `raw` itself if it is neither of the forms of `raw_type_name`.
std::string spelled_type(std::string_view raw) {
  constexpr std::string_view argument = "T = ";
  if (auto const at = raw.find(argument); at != std::string_view::npos && raw.ends_with(']')) {
    raw.remove_suffix(1);
    return std::string(raw.substr(at + argument.size()));
  }
  return demangled(raw).value_or(std::string(raw));
}

/// Rewrites a spelled type from left to right, each pair of brackets as it closes.
class TypeSimplifier {
 public:
  /// A list of arguments or parameters that is longer than `longest_list` becomes "...".
  TypeSimplifier(std::string_view type, std::size_t longest_list)
      : rest_(type), longest_list_(longest_list) {}

  /// Nothing if the brackets do not pair up, or nest too deeply.
  std::optional<std::string> run() && {
    while (!rest_.empty() && open_.size() <= deepest_type_nesting) read_token();
    if (open_.size() > 1) return std::nullopt;
    return std::move(text());
  }

 private:
  /// What has been read since a bracket opened.
  struct Bracket {
    char closer = 0;
    std::vector<std::string> items = {""};  ///< The text between its commas.
    std::size_t name_start = 0;             ///< Where the last item's last qualified name begins.
    std::size_t function_start = 0;         ///< Where its last name with a parameter list begins,
    std::size_t function_size = 0;          ///< and that name's length.
  };

  std::string& text() { return open_.back().items.back(); }

  void read_token() {
    for (std::string_view const noise : {"(anonymous namespace)::", "{anonymous}::"}) {
      if (drop_prefix(rest_, noise)) return;
    }
    char const c = rest_.front();
    if (is_identifier_byte(c)) {
      read_word();
      return;
    }
    rest_.remove_prefix(1);
    if (auto const kind = std::string_view("<({[").find(c); kind != std::string_view::npos) {
      open_.push_back(Bracket{.closer = ">)}]"[kind]});
    } else if (open_.size() > 1 && c == open_.back().closer) {
      close_bracket();
    } else if (open_.size() > 1 && c == ',') {
      drop_prefix(rest_, " ");
      auto& bracket = open_.back();
      bracket.items.emplace_back();
      bracket.name_start = bracket.function_start = bracket.function_size = 0;
    } else if (c != ' ' || !rest_.starts_with('>')) {
      text() += c;
      if (c == ' ') open_.back().name_start = text().size();
    }
  }

  void read_word() {
    auto const word =
        std::string_view(rest_.begin(), std::ranges::find_if_not(rest_, is_identifier_byte));
    rest_.remove_prefix(word.size());
    bool const hidden_namespace =
        word == "__cxx11" || word == "__1" || word.starts_with("_GLOBAL__N_");
    if (hidden_namespace && drop_prefix(rest_, "::")) return;

    // Clang calls the lambdas of a function that is not inline $_0, $_1 and so on.
    if (std::uint32_t index = 0; word.starts_with("$_")) {
      auto const* const end = word.data() + word.size();
      if (auto const read = std::from_chars(word.data() + 2, end, index);
          read.ec == std::errc() && read.ptr == end) {
        add_lambda("lambda#" + std::to_string(std::uint64_t{index} + 1));
        return;
      }
    }
    text() += word;
    if (word == "operator") read_operator_symbol();
  }

  /// Takes the symbols that would otherwise count as brackets or separators.
  void read_operator_symbol() {
    for (std::string_view const symbol :
         {"()", "[]", "<=>", "<< ", "<<", "< ", "<", ">>", ">", "->", ",", " "}) {
      if (drop_prefix(rest_, symbol)) {
        text() += symbol;
        return;
      }
    }
  }

  /// What is declared in a lambda's body is in the scope of its call operator, which says nothing.
  void add_lambda(std::string_view name) {
    text() += name;
    drop_prefix(rest_, "::operator()");
  }

  void close_bracket() {
    Bracket const closed = std::move(open_.back());
    open_.pop_back();
    std::string list = closed.items.front();
    for (std::size_t i = 1; i < closed.items.size(); ++i) list.append(", ").append(closed.items[i]);

    if (closed.closer == ')') {
      close_parentheses(list, std::string_view(closed.items.back())
                                  .substr(closed.function_start, closed.function_size));
    } else if (closed.closer == '>') {
      close_angles(list, closed.items);
    } else if (closed.closer == ']') {
      if (!list.starts_with("abi:")) add_list('[', list, ']');
    } else if (list.starts_with("lambda")) {
      // Its parameters stay, since most compilers number the lambdas of each parameter list apart.
      add_lambda(list);
    } else {
      add_list('{', list, '}');
    }
  }

  void close_parentheses(std::string_view list, std::string_view function) {
    if (drop_prefix(list, "lambda at ")) {  // Clang without RTTI gives a path, line and column.
      add_lambda(std::string("lambda@").append(list.substr(list.rfind('/') + 1)));
    } else if (text() == "&" && !function.empty()) {  // A function's address, with its signature.
      text() += function;
    } else if (!skip_to_local_name()) {
      auto& outer = open_.back();
      outer.function_start = outer.name_start;
      outer.function_size = text().size() - outer.name_start;
      add_list('(', list, ')');
    }
  }

  /// Whether a parameter list was that of an enclosing function. If so, passes its qualifiers.
  bool skip_to_local_name() {
    auto after = rest_;
    for (std::string_view const qualifier : {" const", " volatile", " &&", " &"}) {
      drop_prefix(after, qualifier);
    }
    if (!after.starts_with("::")) return false;
    rest_ = after;
    return true;
  }

  void close_angles(std::string_view list, std::vector<std::string> const& arguments) {
    if (list.starts_with("lambda(") && (text().empty() || !is_identifier_byte(text().back()))) {
      if (list.ends_with(" mutable")) list = list.substr(0, list.rfind(' '));
      add_lambda(list);  // GCC without RTTI
    } else if (arguments.size() >= 3 &&
               (drop_name("__nv_dl_tag") || drop_name("__nv_dl_trailing_return_tag"))) {
      // nvcc identifies an extended lambda by <function's type, &function, [result,] number>.
      std::string_view function = arguments[1];
      drop_prefix(function, "&");
      std::string_view const number = arguments.back();
      text().append(function).append("::lambda#").append(number.substr(0, number.find('u')));
    } else if (drop_name("__nv_hdl_wrapper_t") || drop_name("__nv_dl_wrapper_t")) {
      // Its tag comes after flags, whose number varies with CUDA's version.
      auto const tag = std::ranges::find_if(
          arguments, [](auto const& a) { return a != "true" && a != "false"; });
      if (tag != arguments.end()) text() += *tag;
    } else {
      add_list('<', list, '>');
    }
  }

  bool drop_name(std::string_view name) {
    if (std::string_view(text()).substr(open_.back().name_start) != name) return false;
    text().resize(open_.back().name_start);
    return true;
  }

  void add_list(char opener, std::string_view list, char closer) {
    text().append(1, opener).append(list.size() > longest_list_ ? "..." : list).append(1, closer);
  }

  std::string_view rest_;
  std::size_t longest_list_;
  std::vector<Bracket> open_ = std::vector<Bracket>(1);  ///< The first stands for the whole type.
};

std::string simplified_type(std::string const& type, std::size_t longest_list) {
  auto name = TypeSimplifier(type, longest_list).run().value_or(type);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == 0x7F || c == ';'; }, '_');
  return name;
}

/// Stored tunings are found by name, so this is FNV-1a and not std::hash, which may change.
std::string type_hash_suffix(std::string_view raw) {
  std::uint32_t hash = 0x811C9DC5;
  for (char const c : raw) hash = (hash ^ static_cast<unsigned char>(c)) * 0x01000193;
  std::string suffix = "~";
  for (int shift = 28; shift >= 0; shift -= 4) suffix += "0123456789abcdef"[(hash >> shift) & 0xF];
  return suffix;
}

}  // namespace

std::optional<std::string> demangled(std::string_view mangled) {
  std::unique_ptr<char, void (*)(void*)> const text(
      abi::__cxa_demangle(std::string(mangled).c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return std::nullopt;
  return text.get();
}

std::string simplified_name(std::string const& spelled) {
  return simplified_type(spelled, std::string::npos);
}

std::string full_type_name(std::string_view raw) {
  return simplified_name(spelled_type(raw));
}

std::vector<std::string_view> template_arguments(std::string_view name) {
  std::vector<std::string_view> arguments;
  std::size_t start = name.find('<');
  if (start == std::string_view::npos) return arguments;
  int depth = 0;
  for (std::size_t i = ++start; i < name.size() && depth >= 0; ++i) {
    char const c = name[i];
    if (std::string_view("<({[").find(c) != std::string_view::npos) ++depth;
    if (std::string_view(">)}]").find(c) != std::string_view::npos) --depth;
    if (depth > 0 || (depth == 0 && c != ',')) continue;
    arguments.push_back(name.substr(start, i - start));
    start = std::min(i + 2, name.size());  // A space follows each comma.
  }
  return arguments;
}

std::string readable_type_name(std::string_view raw) {
  return shortened_name(spelled_type(raw), raw);
}

std::string shortened_name(std::string const& spelled, std::string_view hashed) {
  auto name = simplified_name(spelled);
  if (name.size() <= longest_type_name) return name;

  // Long lists go first, since a function's name and a lambda's number come after them.
  auto const suffix = type_hash_suffix(hashed);
  auto room = longest_type_name - suffix.size();
  for (auto const longest_list : std::array<std::size_t, 3>{120, 60, 16}) {
    name = simplified_type(spelled, longest_list);
    if (name.size() <= room) return name + suffix;
  }
  while (room > 0 && (static_cast<unsigned char>(name[room]) & 0xC0) == 0x80) --room;  // UTF-8
  return name.substr(0, room) + suffix;
}

}  // namespace berth::detail
