# Turns the C++ samples of Markdown pages into one C++ file, whose #line directives name the pages.
# With -v kokkos=1 it takes the samples that name Kokkos, and otherwise all the others.
#
# Each page gets the namespace samples::PAGE_md. Its types, templates and functions go there, and its
# statements into one function, where each sample opens a scope within that of the one before.

function fail(line, message) {
  printf "%s:%d: error: %s\n", page, line, message > "/dev/stderr"
  failed = 1
}

# A line that starts what C++ does not allow within a function, or not in full.
function starts_definition(line) {
  if (line ~ /^(struct|class|union|enum|template|namespace)[ <]/) return 1
  return line ~ /^[A-Za-z[][^=(]*[ &*][A-Za-z_][A-Za-z_0-9]*\(/ && line !~ /^(else|return|co_)/ &&
         is_function_head(line)
}

# `void f(int x) {`, unlike `Policy p(space, 0, n);`. The head may go on over several lines.
function is_function_head(line,    at, text, depth, i, c) {
  for (at = current; at <= count; ++at) text = text code_of(sample[at]) " "
  for (i = index(text, "("); i <= length(text); ++i) {
    c = substr(text, i, 1)
    depth += (c == "(") - (c == ")")
    if (depth == 0) return substr(text, i + 1) ~ /^[^;,{]*\{/
  }
  return 0
}

function code_of(line) {
  gsub(/"([^"\\]|\\.)*"/, "", line)
  sub(/[ \t]*\/\/.*/, "", line)
  return line
}

function take_sample(    line, located, code, defining, depth) {
  statements = statements "{\n"
  closing = closing "}"
  for (current = 1; current <= count; ++current) {
    line = sample[current]
    located = sprintf("#line %d \"%s\"\n%s\n", opened + current, page, line)
    if (line ~ /^#include/) {
      includes = includes located
    } else if (defining || (depth == 0 && starts_definition(line))) {
      definitions = definitions located
      defining = 1
    } else {
      statements = statements located
    }
    code = code_of(line)
    depth += gsub(/\{/, "{", code) - gsub(/\}/, "}", code)
    if (depth == 0 && code ~ /[;}]$/) defining = 0
  }
  if (depth != 0) fail(opened, "the braces of this sample do not match")
  ++taken
}

function end_sample(    i, names_kokkos) {
  for (i = 1; i <= count; ++i) names_kokkos += sample[i] ~ /Kokkos::|<berth\/kokkos\.hpp>/
  if (sample[1] ~ /^\/\/ Not compiled/) {
    if (sample[1] !~ /^\/\/ Not compiled: [^ ]/) fail(opened + 1, "write 'Not compiled: REASON'")
  } else if ((names_kokkos > 0) == (kokkos + 0 > 0)) {
    take_sample()
  }
}

function end_page(    name) {
  if (fence != "") fail(opened, "this block is not closed")
  name = page
  sub(/.*\//, "", name)
  gsub(/[^A-Za-z0-9]/, "_", name)
  if (statements != "") {
    pages = pages "namespace samples::" name " {\n" definitions \
            "void run() {\n" statements closing "}\n}\n"
  }
  fence = definitions = statements = closing = ""
}

FNR == 1 {
  end_page()
  page = FILENAME
}

{ sub(/\r$/, "") }

fence == "" && match($0, /^ *(```+|~~~+)/) {
  fence = substr($0, 1, RLENGTH)
  is_cpp = tolower(substr($0, RLENGTH + 1)) ~ /^ *(cpp|c\+\+|cxx|cuda|hip)( |$)/
  indent = match(fence, /[`~]/) - 1
  opened = FNR
  count = 0
  sample[1] = ""
  next
}

fence != "" && index($0, fence) == 1 {
  if (is_cpp) end_sample()
  fence = ""
  next
}

fence != "" { sample[++count] = substr($0, indent + 1) }

END {
  end_page()
  if (taken == 0) fail(1, "there is no sample to compile")
  printf "%s%s", includes, pages
  exit failed
}
