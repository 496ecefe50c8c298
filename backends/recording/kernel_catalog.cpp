#include <algorithm>
#include <cctype>

#include <berth/backends/recording/kernel_catalog.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/kernel_name.hpp>
#include <berth/core/support/glob.hpp>

namespace berth::detail {
namespace {

bool continues_a_name(std::string_view text, std::size_t at) {
  return at < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

/// Replaces `name` wherever it is neither a part of a longer one nor a member of another.
void replace_name(std::string& text, std::string_view name, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos;) {
    bool const begins = at == 0 || (!continues_a_name(text, at - 1) && text[at - 1] != ':');
    if (begins && !continues_a_name(text, at + name.size())) {
      text.replace(at, name.size(), by);
      at += by.size();
    } else {
      ++at;
    }
  }
}

/// Compilers disagree on a lambda's number, and nvcc leaves its parameters out.
void drop_lambda_numbers(std::string& text) {
  constexpr std::string_view word = "lambda";
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    at += word.size();
    std::size_t end = at;
    for (int depth = 0; end < text.size() && (depth > 0 || text[end] == '('); ++end) {
      if (text[end] == '(') ++depth;
      if (text[end] == ')') --depth;
    }
    if (end < text.size() && text[end] == '#') {
      text.erase(at, text.find_first_not_of("0123456789", end + 1) - at);
    }
  }
}

/// A type's name as it is on every GPU's space and on Recording, with every compiler.
std::string on_any_space(std::string_view type) {
  std::string text(type);
  for (char const* const space : {"berth::Recording", "berth::Cuda", "berth::Hip"}) {
    replace_name(text, space, "SPACE");
  }
  replace_name(text, "berth::detail::HostCaller", "berth::detail::GpuCaller");
  drop_lambda_numbers(text);
  return text;
}

/// Such as "blur" for "image::blur<float>".
std::string_view unqualified(std::string_view name) {
  name = name.substr(0, name.find('<'));
  return name.substr(name.rfind(':') + 1);
}

template <class Entries, class Keep>
Entries those(Entries entries, Keep const& keep) {
  std::erase_if(entries, [&](auto const* entry) { return !keep(*entry); });
  return entries;
}

/// A list is cut short, so those whose names begin most like `name` come first.
template <class Entries>
Entries nearest_first(Entries entries, std::string_view name) {
  std::ranges::stable_sort(entries, std::greater(), [&](auto const* entry) {
    return std::ranges::mismatch(name, entry->kernel.name).in1 - name.begin();
  });
  return entries;
}

}  // namespace

KernelCatalog::Parts KernelCatalog::parts_of(std::span<std::string_view const> arguments) {
  if (arguments.size() < 2) return {};
  Parts parts{on_any_space(arguments[0]), on_any_space(arguments[1])};
  // A reduction's loop names the functor again.
  replace_name(parts.loop, parts.functor, "FUNCTOR");
  for (std::string_view const bound : arguments.subspan(2)) parts.loop.append(", ").append(bound);
  return parts;
}

KernelCatalog::KernelCatalog(DeviceFacts const& device, std::span<CompiledKernel const> kernels)
    : architecture_(architecture_name(device)) {
  for (CompiledKernel& kernel : kernels_for(device, kernels)) {
    Parts parts;
    if (kernel.symbol.find("_kernel") != std::string::npos) {
      std::string const name = full_type_name(without_file_id(kernel.symbol));
      auto const arguments = template_arguments(name);
      if (!arguments.empty() && (name.starts_with("void berth::detail::plain_kernel<") ||
                                 name.starts_with("void berth::detail::bounded_kernel<"))) {
        parts = parts_of(std::span(arguments).subspan(1));
      }
    }
    entries_.push_back({std::move(kernel), std::move(parts)});
  }
  std::ranges::stable_sort(entries_, {},
                           [](Entry const& entry) -> auto& { return entry.kernel.name; });
}

void KernelCatalog::name_kernel(std::string_view label, std::string_view glob) {
  if (matching(glob).empty()) {
    static_cast<void>(only_one({}, matching("*"), "matches '" + as_text(glob) + "'"));
  }
  std::scoped_lock const lock(mutex_);
  globs_.insert_or_assign(std::string(label), std::string(glob));
}

std::string KernelCatalog::glob_for(std::string_view label) const {
  std::scoped_lock const lock(mutex_);
  auto const found = globs_.find(label);
  return found != globs_.end() ? found->second : std::string();
}

KernelCatalog::Entries KernelCatalog::matching(std::string_view glob) const {
  Entries found;
  for (Entry const& entry : entries_) {
    if (glob_matches(glob, entry.kernel.name) || glob_matches(glob, entry.kernel.symbol)) {
      found.push_back(&entry);
    }
  }
  return found;
}

CompiledKernel const& KernelCatalog::only_one(Entries const& found, Entries const& others,
                                              std::string const& wanted) const {
  constexpr std::size_t most_listed = 30;
  if (found.size() == 1) return found.front()->kernel;
  Entries const& listed = found.empty() ? others : found;
  std::string list;
  for (Entry const* const entry : std::span(listed).first(std::min(listed.size(), most_listed))) {
    CompiledKernel const& kernel = entry->kernel;
    list += "\n  " + kernel.name + (kernel.form.empty() ? "" : " [" + kernel.form + "]") + ", " +
            as_text(kernel.facts.registers) + " registers";
    auto const alike = [&](Entry const* other) {
      return other->kernel.name == kernel.name && other->kernel.form == kernel.form;
    };
    if (std::ranges::count_if(listed, alike) > 1) list += ", symbol " + kernel.symbol;
  }
  if (listed.size() > most_listed) {
    list +=
        "\n  and " + as_text(listed.size() - most_listed) + " more, which `berth inspect` lists";
  }
  fail(found.empty() ? "no" : "more than one", " compiled kernel for ", architecture_, " ", wanted,
       ". Name one with Recording::name_kernel(label, glob). The candidates are:", list);
}

KernelFacts KernelCatalog::find_for_functor(std::string_view label, char const* raw_name) const {
  std::string const name = full_type_name(raw_name);
  Parts const wanted = parts_of(template_arguments(name));
  if (wanted.functor.empty()) {
    fail("its kernel cannot be looked up, since its mangled name has over 1,000 bytes");
  }
  std::string const glob = glob_for(label);
  Entries const all = matching(glob.empty() ? "*" : glob);
  Entries const named = those(all, [&](Entry const& entry) {
    return !entry.parts.functor.empty() && (!glob.empty() || entry.parts.functor == wanted.functor);
  });
  Entries const found =
      those(named, [&](Entry const& entry) { return entry.parts.loop == wanted.loop; });
  if (found.size() == 1) return found.front()->kernel.facts;
  std::string const subject =
      glob.empty() ? "is of the functor " + wanted.functor : "matches '" + glob + "'";
  if (named.empty()) return only_one(found, nearest_first(all, wanted.functor), subject).facts;
  return only_one(found, named,
                  subject + " and has this launch's tag, pattern, index type and bounds")
      .facts;
}

UserKernelInfo KernelCatalog::find_function(std::string_view label, KernelType& signature) const {
  std::string const glob = glob_for(label);
  Entries const functions = those(matching(glob.empty() ? "*" : glob),
                                  [](Entry const& entry) { return entry.parts.functor.empty(); });
  Entries found = those(functions, [&](Entry const& entry) {
    return !glob.empty() || entry.kernel.name == label || unqualified(entry.kernel.name) == label;
  });
  // The parameters tell overloads, and the instances of some templates, apart.
  std::string_view parameters = signature.name();
  parameters.remove_prefix(std::min(parameters.find('('), parameters.size()));
  Entries const fitting = those(found, [&](Entry const& entry) {
    return full_type_name(without_file_id(entry.kernel.symbol)).ends_with(parameters);
  });
  if (!fitting.empty()) found = fitting;
  CompiledKernel const& kernel =
      only_one(found, functions.empty() ? matching("*") : functions,
               glob.empty() ? "has the label '" + as_text(label) + "' as its name"
                            : "matches '" + glob + "'");
  return {kernel.facts, &type_of_loaded_kernel(kernel.symbol, kernel.facts)};
}

}  // namespace berth::detail
