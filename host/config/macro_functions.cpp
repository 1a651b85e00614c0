// $ENV, $INT, $F and their kin.
#include <fmt/core.h>
#include <fmt/printf.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "host/classad/evaluator.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/config/macros.hpp"

namespace updraft::config {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The text before the first `mark`, and what follows it if there is one.
std::pair<std::string_view, std::optional<std::string_view>> cut(std::string_view body, char mark) {
  const std::size_t at = body.find(mark);
  return {body.substr(0, at), at == kNowhere ? std::nullopt : std::optional(body.substr(at + 1))};
}

/// Gives `use` the value of a text as a ClassAd expression, which is `error` if it is none.
template <class Use>
auto with_value(std::string_view source, const Use& use) {
  std::optional<classad::Expression> expression;
  try {
    expression.emplace(base::trim(source));
  } catch (const classad::SyntaxError&) {
    return use(classad::Value::error());
  }
  classad::Evaluator evaluator(classad::Epoch{0});
  return use(evaluator.evaluate(expression->tree(), classad::Ad(), classad::Ad()));
}

classad::Value number(std::string_view argument, Expander& expander) {
  const std::string source = expander.argument(argument);
  const classad::Value value =
      with_value(source, [](const classad::Value& result) { return result.is_number() ? result : classad::Value(); });
  if (!value.is_number()) expander.fail(fmt::format("'{}' is not a number", source));
  return value;
}

std::int64_t integer(std::string_view argument, Expander& expander) {
  const classad::Value value = number(argument, expander);
  return value.is_integral() ? value.as_integer() : classad::truncate(value.as_real());
}

template <class T>
std::string printed(std::string_view format, const T& value, Expander& expander) {
  constexpr std::size_t kMostDigits = 4;  // Of a width or a precision, so that the result stays small.
  const auto long_number = std::ranges::search_n(format, kMostDigits + 1, true, {}, base::is_digit);
  try {
    if (long_number.empty()) return fmt::sprintf(format, value);
  } catch (const fmt::format_error&) {  // NOLINT(bugprone-empty-catch): it fails below.
  }
  expander.fail(fmt::format("'{}' is not a format for this value", format));
}

std::string environment_variable(std::string_view body, Expander& expander) {
  const auto [name, fallback] = cut(body, ':');
  const Environment& environment = expander.config().environment();
  const auto found = environment.find(name);
  return found != environment.end() ? found->second : std::string(fallback.value_or("UNDEFINED"));
}

std::string as_integer(std::string_view body, Expander& expander) {
  const auto [name, format] = cut(body, ',');
  return printed(format.value_or("%d"), integer(name, expander), expander);
}

std::string as_real(std::string_view body, Expander& expander) {
  const auto [name, format] = cut(body, ',');
  const std::string digits = printed(format.value_or("%.16G"), number(name, expander).as_real(), expander);
  return format && digits.find('.') == kNowhere ? digits + ".0" : digits;
}

std::string as_string(std::string_view body, Expander& expander) {
  const auto [name, format] = cut(body, ',');
  const std::string source = expander.argument(name);
  const auto content = [&](const classad::Value& value) { return std::string(value.string_or(source)); };
  return printed(format.value_or("%s"), with_value(source, content), expander);
}

std::string evaluated(std::string_view body, Expander& expander) {
  return with_value(expander.argument(body), [](const classad::Value& value) {
    if (value.is_compound()) return value.is(classad::Type::kList) ? unparse(value.as_list()) : std::string("error");
    return value.is_string() ? std::string(value.as_string()) : unparse(value);
  });
}

std::string substring(std::string_view body, Expander& expander) {
  const std::vector<std::string_view> arguments = base::list_items(body, ",");
  if (arguments.size() < 2) expander.fail("$SUBSTR needs a name and a start");
  const std::string whole = expander.value_of(arguments[0]).value_or("");
  const std::int64_t size = std::ssize(whole);
  const auto from_either_end = [](std::int64_t offset, std::int64_t length) {
    return std::clamp<std::int64_t>(offset < 0 ? length + offset : offset, 0, length);
  };
  const std::int64_t start = from_either_end(integer(arguments[1], expander), size);
  const std::int64_t length =
      from_either_end(arguments.size() > 2 ? integer(arguments[2], expander) : size, size - start);
  return whole.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(length));
}

/// The items themselves or, if there is one and it names a macro, that macro's.
std::vector<std::string> options_in(std::string_view list, Expander& expander) {
  const std::string listed = expander.argument(list);
  const std::vector<std::string_view> items = base::list_items(listed, ",");
  return {items.begin(), items.end()};
}

std::string choice(std::string_view body, Expander& expander) {
  const auto [index_text, list] = cut(body, ',');
  const std::vector<std::string> options = options_in(list.value_or(""), expander);
  const std::int64_t index = integer(index_text, expander);
  if (index < 0 || index >= std::ssize(options)) expander.fail(fmt::format("$CHOICE has no item {}", index));
  return options[static_cast<std::size_t>(index)];
}

/// Drawn from the host's name and the arguments, so that a machine reads its configuration the same way each time.
std::uint64_t draw(std::string_view body, Expander& expander) {
  const std::string seed = expander.value_of("FULL_HOSTNAME").value_or("").append(body);
  return std::mt19937_64(std::hash<std::string>()(seed))();
}

std::string random_choice(std::string_view body, Expander& expander) {
  const std::vector<std::string> options = options_in(body, expander);
  if (options.empty()) expander.fail("$RANDOM_CHOICE has nothing to choose from");
  return options[draw(body, expander) % options.size()];
}

std::string random_integer(std::string_view body, Expander& expander) {
  std::vector<std::int64_t> bounds;
  for (const std::string_view item : base::list_items(body, ","))
    bounds.push_back(static_cast<std::int32_t>(integer(item, expander)));
  if (bounds.size() == 2) bounds.push_back(1);
  if (bounds.size() != 3 || bounds[0] > bounds[1] || bounds[2] < 1)
    expander.fail("$RANDOM_INTEGER takes (least, most, step)");
  const auto steps = static_cast<std::uint64_t>((bounds[1] - bounds[0]) / bounds[2]) + 1;
  return std::to_string(bounds[0] + static_cast<std::int64_t>(draw(body, expander) % steps) * bounds[2]);
}

/// The last `count` folders of `folder`, which ends in a slash.
std::string_view last_folders(std::string_view folder, std::ptrdiff_t count) {
  std::size_t start = folder.size();
  for (; count > 0 && start > 1; --count) start = folder.rfind('/', start - 2) + 1;
  return folder.substr(start);
}

std::string parts_of_path(std::string_view letters, const std::string& path) {
  const auto has = [&](char letter) { return letters.find(letter) != kNowhere; };
  const std::size_t name = path.rfind('/') + 1;
  const std::size_t dot = path.rfind('.');
  const std::size_t extension = dot != kNowhere && dot > name ? dot : path.size();
  const std::string_view folder = std::string_view(path).substr(0, name);
  std::string result(has('d') ? last_folders(folder, std::ranges::count(letters, 'd')) : has('p') ? folder : "");
  if (has('n') || (has('x') && !result.empty())) result += path.substr(name, extension - name);
  if (has('x')) result += path.substr(extension);
  if (has('b') && !has('n') && !result.empty()) result.erase(has('x') ? 0 : result.size() - 1, 1);
  return result;
}

/// `$F` with letters: p the folder, d one more level of it, n the name, x the extension, b without a trailing slash or
/// a leading dot, f made absolute, u and w with either kind of slash, q in quotes, a in single ones.
std::string file_name(std::string_view letters, std::string_view body, Expander& expander) {
  const auto has = [&](char letter) { return letters.find(letter) != kNowhere; };
  std::string path = expander.argument(body);
  if (path.size() >= 2 && path.front() == '"' && path.back() == '"') path = path.substr(1, path.size() - 2);
  if (has('f')) path = std::filesystem::absolute(path);
  if (has('u')) std::ranges::replace(path, '\\', '/');
  std::string result = letters.find_first_of("pdnx") == kNowhere ? path : parts_of_path(letters, path);
  if (has('w')) std::ranges::replace(result, '/', '\\');
  const char quote = has('a') ? '\'' : '"';
  return has('q') ? quote + result + quote : result;
}

using Body = std::string (*)(std::string_view, Expander&);

Body find_body(std::string_view name) {
  static const std::map<std::string_view, Body> kBodies = {
      {"ENV", environment_variable},
      {"INT", as_integer},
      {"REAL", as_real},
      {"STRING", as_string},
      {"EVAL", evaluated},
      {"SUBSTR", substring},
      {"CHOICE", choice},
      {"RANDOM_CHOICE", random_choice},
      {"RANDOM_INTEGER", random_integer},
      {"BASENAME", [](std::string_view body, Expander& expander) { return file_name("nx", body, expander); }},
      {"DIRNAME", [](std::string_view body, Expander& expander) { return file_name("p", body, expander); }},
  };
  const auto found = kBodies.find(name);
  return found == kBodies.end() ? nullptr : found->second;
}

}  // namespace

bool is_macro_function(std::string_view name) {
  return find_body(name) != nullptr ||
         (name.starts_with('F') && base::lower(name).find_first_not_of("pnxdqabfwu") == kNowhere);
}

std::string call_macro_function(std::string_view name, std::string_view body, Expander& expander) {
  const Body known = find_body(name);
  return known != nullptr ? known(body, expander) : file_name(base::lower(name.substr(1)), body, expander);
}

}  // namespace updraft::config
