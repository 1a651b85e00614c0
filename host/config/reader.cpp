#include "host/config/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/text/ascii.hpp"
#include "host/text/input_file.hpp"

namespace updraft::config {
namespace {

class Reader {
 public:
  Reader(const std::string& file, std::string_view content) : file_(file), rest_(content) {}

  void read_into(Config& config) {
    while (!rest_.empty()) {
      const std::string_view first = text::trim(next_line());
      if (first.empty() || first.starts_with('#')) continue;
      const text::Location where{file_, line_};
      config.set(setting(continued(first), where));
    }
  }

 private:
  std::string_view next_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++line_;
    return line;
  }

  /// Joins the lines that end in a backslash. Comments between them are left out.
  std::string continued(std::string_view first) {
    std::string whole(first);
    while (whole.ends_with('\\')) {
      const std::string_view next = text::trim(next_line());
      if (next.starts_with('#')) continue;
      whole.pop_back();
      whole += next;
      if (next.empty()) break;
    }
    return whole;
  }

  Setting setting(std::string_view line, const text::Location& where) {
    const std::size_t equals = line.find('=');
    const bool block = equals != std::string_view::npos && equals > 0 && line[equals - 1] == '@';
    const std::string_view name = text::trim(line.substr(0, block ? equals - 1 : equals));
    const auto in_name = [](char c) { return text::continues_name(c) || c == '.' || c == '-' || c == '+' || c == '/'; };
    if (equals == std::string_view::npos || name.empty() || !std::ranges::all_of(name, in_name)) {
      throw text::InputError({where, "this line is not of the form 'NAME = value'",
                              "for 'if', 'include' and 'use', give the output of 'condor_config_val -dump' instead",
                              std::string(line)});
    }
    const std::string_view value = text::trim(line.substr(equals + 1));
    return {std::string(name), block ? block_until(fmt::format("@{}", value), where) : std::string(value), where};
  }

  std::string block_until(std::string_view tag, const text::Location& where) {
    std::string value;
    while (!rest_.empty()) {
      const std::string_view line = text::trim(next_line());
      if (line == tag) return value;
      if (!line.starts_with('#')) value.append(value.empty() ? "" : "\n").append(line);
    }
    throw text::InputError({where, fmt::format("this value never ends with '{}'", tag)});
  }

  const std::string& file_;
  std::string_view rest_;
  std::size_t line_ = 0;
};

}  // namespace

void read_config(const std::string& path, Config& config) {
  text::InputFile file(path);
  std::string content;
  file.append_rest(content);
  Reader(file.name(), text::without_byte_order_mark(content)).read_into(config);
}

}  // namespace updraft::config
