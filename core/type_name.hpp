// The name of a functor's type, by which a launch without a label is known.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace berth::detail {

/// The compiler's own text for `T`. It lasts as long as the code that asked for it stays loaded.
/// Without RTTI, GCC gives one text to lambdas that share a function and a parameter list.
template <class T>
char const* raw_type_name() {
#ifdef __cpp_rtti
  return typeid(T).name();
#else
  return __PRETTY_FUNCTION__;
#endif
}

/// Turns a result of `raw_type_name` into a name such as `Axpy<float>` or
/// `Solver::step::lambda(int)#2`. It is one line of at most 200 bytes, without the ';' that
/// separates rules in BERTH_HINTS. A name that had to be shortened ends in '~' and a hash of `raw`.
/// Types in overloads of one function, or in the unnamed namespaces of two files, may share a name.
std::string readable_type_name(std::string_view raw);

/// The same, but never shortened. `raw` may also be a function's symbol.
std::string full_type_name(std::string_view raw);

/// The C++ text of a mangled type or symbol. libstdc++ gives none for one of over 1,024 bytes.
std::optional<std::string> demangled(std::string_view mangled);

/// As `full_type_name` and `readable_type_name`, for a text that is demangled already.
std::string simplified_name(std::string const& spelled);
std::string shortened_name(std::string const& spelled, std::string_view hashed);

/// The items of the first list in angle brackets of such a name; none if it has no list.
std::vector<std::string_view> template_arguments(std::string_view name);

}  // namespace berth::detail
