// Command-line conventions of the three programs.
#pragma once

#include <charconv>
#include <optional>
#include <string>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <berth/config.hpp>

namespace berth::apps {

/// Adds an option for an integer from `lowest` to `highest`. It is always decimal: CLI11 alone
/// would read "025" as octal.
template <class Target, class Number>
CLI::Option* add_integer(CLI::App& app, std::string const& name, Target& target,
                         std::string const& help, Number lowest, Number highest) {
  std::string const range = std::to_string(lowest) + " to " + std::to_string(highest);
  auto const check = [=](std::string& text) {
    Number value{};
    auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < lowest ||
        value > highest) {
      return "must be a whole number from " + range + ", but is '" + text + "'";
    }
    text = std::to_string(value);
    return std::string();
  };
  return app.add_option(name, target, help)->transform(CLI::Validator(check, ""))->type_name("N");
}

/// The same for a real number. Its help shows the default.
template <class Target>
CLI::Option* add_real(CLI::App& app, std::string const& name, Target& target,
                      std::string const& help, double lowest, double highest) {
  auto const check = [=](std::string const& text) {
    double value = 0;
    auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    bool const right = error == std::errc{} && end == text.data() + text.size() &&
                       value >= lowest && value <= highest;
    return right ? ""
                 : fmt::format("must be a number from {:g} to {:g}, but is '{}'", lowest, highest,
                               text);
  };
  return app.add_option(name, target, help)->check(check)->capture_default_str();
}

inline void add_space(CLI::App& app, std::string& space) {
  app.add_option("--space", space, "Where to run; auto is the GPU if there is one, else the host")
      ->transform(CLI::IsMember({"auto", "serial", "openmp", "cuda", "hip"}, CLI::ignore_case))
      ->capture_default_str();
}

/// Parses the arguments. Returns the exit status if the program should end: 0 after --help or
/// --version, 2 for wrong usage.
inline std::optional<int> parse(CLI::App& app, int argc, char const* const* argv) {
  app.set_version_flag("--version", BERTH_VERSION);
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return std::nullopt;
}

}  // namespace berth::apps
