#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <berth/core/error.hpp>
#include <berth/tools/hints/parse.hpp>
#include <berth/tools/hints/text.hpp>
#include <berth/tools/text/decode.hpp>
#include <berth/tools/tune/cache/descriptor.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

void check_hints_size(std::size_t bytes) {
  if (bytes > max_hints_bytes)
    fail("it is longer than the limit of ", max_hints_bytes >> 20, " MiB");
}

std::string read_hints_file(std::string const& path) {
  // Without O_NONBLOCK, a named pipe that has no writer would stop the program here for good.
  Descriptor const file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                        "it cannot be opened");
  struct stat status{};
  if (::fstat(file.get(), &status) != 0 || ::fcntl(file.get(), F_SETFL, 0) != 0)
    fail_call("it cannot be read");

  std::string bytes;
  std::array<char, 4096> buffer{};
  while (auto const count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_call("it cannot be read");
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
    check_hints_size(bytes.size());
  }
  if (bytes.empty() && S_ISFIFO(status.st_mode)) fail("it is a pipe to which nothing was written");

  auto text = decode_text(std::move(bytes));
  if (text.find('\0') != std::string::npos) {
    fail(
        "it has zero bytes, as a binary file or UTF-16 without a byte-order mark does; save it as "
        "UTF-8");
  }
  return text;
}

/// Whether a file's line is one rule that has ';' in its glob. It is not if the text before a ';'
/// looks like a rule, even a bad one, which would otherwise vanish into the glob.
bool is_one_rule(std::string_view line) {
  while (line.find(';') != std::string_view::npos) {
    auto const piece = take_until(line, ";");
    auto const colon = piece.rfind(':');
    bool const lone_colon =
        colon != std::string_view::npos && !piece.substr(0, colon).ends_with(':');
    if (piece.empty() || lone_colon || piece.find('=') != std::string_view::npos ||
        starts_with_hint(piece))
      return false;
  }
  return true;
}

/// Whether `rule` has a '#' at its start or after hints. Any other is part of a name, as in
/// "main::lambda#1". Left alone, "a: chunk=1 # was: chunk=2" would be a rule with a long glob.
bool has_comment(std::string_view rule) {
  if (rule.starts_with('#')) return true;
  while (!rule.empty()) {
    auto const part = take_until(rule, ":");
    auto const hash = part.find('#');
    if (hash != std::string_view::npos && starts_with_hint(part.substr(0, hash))) return true;
  }
  return false;
}

class RuleListParser {
 public:
  /// `file` is its name for messages, and empty if the rules are not from a file.
  explicit RuleListParser(std::string_view file) : file_(file) {}

  ParsedRules parse(std::string_view text) && {
    for (; !text.empty(); ++line_number_) {
      auto const end = std::min(text.find_first_of("\r\n"), text.size());
      parse_line(without_blanks(text.substr(0, end)));
      text.remove_prefix(
          std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    if (bad_rules_ > max_hint_complaints) {
      parsed_.complaints.push_back("further bad rules that are ignored: " +
                                   std::to_string(bad_rules_ - max_hint_complaints));
    }
    return std::move(parsed_);
  }

 private:
  void parse_line(std::string_view line) {
    if (line.starts_with('#')) return;
    auto const unterminated = line.substr(0, line.find_last_not_of("; \t") + 1);
    std::string_view const separators = !file_.empty() && is_one_rule(unterminated) ? "" : ";";
    for (auto rest = unterminated; !rest.empty();) {
      auto const whole_rest = without_blanks(rest);
      auto const rule = take_until(rest, separators);
      if (rule.empty()) continue;
      if (parsed_.rules.size() + bad_rules_ == max_hint_rules) {
        fail("it has more than the limit of ", max_hint_rules, " rules");
      }
      if (has_comment(rule)) {
        complain(whole_rest, "a comment must be on a line of its own");
        return;
      }
      try {
        parsed_.rules.push_back(parse_rule(rule));
      } catch (Error const& error) {
        complain(rule, rule.starts_with('@')
                           ? "@FILE must be the whole value, and cannot be in a file"
                           : error.what());
      }
    }
  }

  void complain(std::string_view rule, std::string_view cause) {
    if (++bad_rules_ > max_hint_complaints) return;
    std::string complaint;
    if (!file_.empty())
      complaint.append(file_).append(":").append(std::to_string(line_number_)).append(": ");
    complaint.append("the rule ")
        .append(quoted_excerpt(rule))
        .append(" is ignored: ")
        .append(cause);
    parsed_.complaints.push_back(std::move(complaint));
  }

  std::string_view file_;
  std::size_t line_number_ = 1;
  std::size_t bad_rules_ = 0;
  ParsedRules parsed_;
};

}  // namespace

ParsedRules parse_hints(std::string_view value) {
  std::string subject = "the list of rules";
  try {
    check_hints_size(value.size());
    if (!without_blanks(value).starts_with('@')) return RuleListParser("").parse(value);

    std::string const path(without_blanks(without_blanks(value).substr(1)));
    subject = "the file " + quoted_excerpt(path);
    if (path.empty()) fail("a file's name must follow the '@'");
    return RuleListParser(printable(path)).parse(read_hints_file(path));
  } catch (Error const& error) {
    return ParsedRules{.rules = {}, .complaints = {subject + " is ignored: " + error.what()}};
  }
}

}  // namespace berth::detail
