#include "tests/ptx/parser.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <map>
#include <set>
#include <string>

#include "tests/ptx/control_flow.hpp"
#include "tests/ptx/finding.hpp"
#include "tests/ptx/opcodes.hpp"

namespace updraft::ptx {
namespace {

constexpr auto kNotFound = std::string_view::npos;

/// Cuts PTX into words and single marks.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { skip_blanks(); }

  [[nodiscard]] std::string_view peek() const {
    if (rest_.empty()) throw Finding("the PTX ends early");
    const auto* end = std::ranges::find_if_not(rest_, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.' || c == '-';
    });
    return {rest_.begin(), std::max(end, rest_.begin() + 1)};
  }

  std::string_view take() {
    const std::string_view token = peek();
    rest_.remove_prefix(token.size());
    skip_blanks();
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !take().empty(); }

  void skip_past(char mark) {
    rest_.remove_prefix(std::min(rest_.size() - 1, rest_.find(mark)) + 1);
    skip_blanks();
  }

  /// What is left of the statement or the line, for messages.
  [[nodiscard]] std::string_view statement() const { return rest_.substr(0, rest_.find_first_of(";\n")); }

 private:
  void skip_blanks() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
      if (!rest_.starts_with("//")) return;
      rest_.remove_prefix(std::min(rest_.size(), rest_.find('\n')));
    }
  }

  std::string_view rest_;
};

/// An integer, or the bits of a real such as `0d3FF0000000000000`.
std::uint64_t number(std::string_view word) {
  if (word.starts_with('-')) return 0 - number(word.substr(1));
  const bool hexadecimal = word.size() > 2 && word[0] == '0' && std::isalpha(word[1]) != 0;
  const std::string_view digits = word.substr(hexadecimal ? 2 : 0, word.find('U') - (hexadecimal ? 2 : 0));
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.end()) throw Finding(std::string(word) + " is not a number");
  return value;
}

Space space_of(std::string_view directive) {
  if (directive == ".param") return Space::kParam;
  if (directive == ".shared") return Space::kShared;
  if (directive == ".local") return Space::kLocal;
  if (directive == ".const") return Space::kConst;
  return directive == ".global" ? Space::kGlobal : Space::kGeneric;
}

class Parser {
 public:
  Parser(std::string_view module, std::size_t after_name) : module_(module), tokens_(module.substr(after_name)) {}

  Program parse() && {
    try {
      read_heading();
      for (int depth = 1; depth > 0;) {
        line_ = tokens_.statement();
        if (tokens_.accept("{")) {
          ++depth;
        } else if (tokens_.accept("}")) {
          --depth;
        } else {
          read_statement();
        }
      }
      program_.code.emplace_back().kind = Kind::kExit;
      resolve_labels();
    } catch (const Finding& finding) {
      throw Finding(finding.what() + ("\n  at " + std::string(line_)));
    }
    find_joins(program_.code);
    return std::move(program_);
  }

 private:
  void read_heading() {
    while (!tokens_.accept("{")) {
      line_ = tokens_.statement();
      if (tokens_.peek() == ".param") {
        read_variable(tokens_);
      } else if (tokens_.take() == ".maxntid") {
        program_.most_threads = static_cast<unsigned>(number(tokens_.take()));
      }
    }
  }

  void read_statement() {
    if (space_of(tokens_.peek()) != Space::kGeneric) {
      read_variable(tokens_);
      tokens_.skip_past(';');
    } else if (tokens_.accept(".reg")) {
      while (!tokens_.accept(";")) declared_.insert(tokens_.take());
    } else if (tokens_.accept(".pragma")) {
      tokens_.skip_past(';');
    } else if (tokens_.peek() == ".loc") {
      tokens_.skip_past('\n');
    } else if (const std::string_view first = tokens_.take(); tokens_.accept(":")) {
      read_label(first);
    } else {
      read_instruction(first);
    }
  }

  /// Reads the like of `.shared .align 8 .b8 name[64]`, with its initial values if it has any.
  const Variable& read_variable(Tokens& tokens) {
    Variable variable;
    variable.space = space_of(tokens.take());
    std::size_t element = 0;
    std::size_t alignment = 1;
    while (tokens.peek().starts_with('.')) {
      const std::string_view word = tokens.take().substr(1);
      element = std::max(element, size_of_type(word));
      if (word == "align") alignment = number(tokens.take());
    }
    variable.name = tokens.take();
    variable.size = element;
    if (tokens.accept("[")) {
      variable.size *= tokens.peek() == "]" ? 0 : number(tokens.take());
      tokens.take();
    }
    if (tokens.accept("=")) variable.initial = read_values(tokens, element);

    // All arrays of dynamic shared memory are one.
    const auto dynamic = std::ranges::find(program_.variables, std::size_t{0}, &Variable::size);
    if (variable.size == 0 && dynamic != program_.variables.end()) return *dynamic;
    // It is aligned no better than it asks, so that relying on more shows.
    variable.address = kVariableWindow + (program_.variables.size() + 1) * kVariableSpacing;
    variable.address += std::max(alignment, element);
    return program_.variables.emplace_back(std::move(variable));
  }

  static std::vector<std::byte> read_values(Tokens& tokens, std::size_t element) {
    std::vector<std::byte> bytes;
    while (tokens.peek() != ";") {
      if (tokens.accept("{") || tokens.accept(",") || tokens.accept("}")) continue;
      const std::uint64_t value = number(tokens.take());
      for (std::size_t byte = 0; byte < element; ++byte) bytes.push_back(static_cast<std::byte>(value >> (8 * byte)));
    }
    return bytes;
  }

  void read_label(std::string_view label) {
    if (!tokens_.accept(".branchtargets")) {
      if (!places_.emplace(label, program_.code.size()).second) throw Finding("the label stands twice");
      return;
    }
    while (!tokens_.accept(";"))
      if (!tokens_.accept(",")) target_lists_[label].push_back(tokens_.take());
  }

  void read_instruction(std::string_view first) {
    Instruction instruction;
    instruction.text = line_;
    std::string_view opcode = first;
    if (first == "@") {
      instruction.guard_negated = tokens_.accept("!");
      instruction.guard = operand(tokens_.take());
      opcode = tokens_.take();
    }
    if (opcode.starts_with("call")) throw Finding("the interpreter makes no calls: inline the function");
    const bool jumps = opcode.starts_with("bra") || opcode.starts_with("brx");
    for (std::string_view token = tokens_.take(); token != ";"; token = tokens_.take()) {
      if (token.find_first_of(",|{}") == 0) continue;
      if (token == "[") {
        read_address(instruction);
      } else if (jumps && tokens_.peek() == ";") {
        jumps_.emplace_back(program_.code.size(), token);
        instruction.targets = {kNowhere};
      } else {
        if (instruction.operand_count == instruction.operands.size()) throw Finding("too many operands");
        instruction.operands[instruction.operand_count++] = operand(token);
      }
    }
    decode(opcode, instruction);
    program_.code.push_back(std::move(instruction));
  }

  void read_address(Instruction& instruction) {
    instruction.base = operand(tokens_.take());
    if (tokens_.accept("+")) instruction.offset = number(tokens_.take());
    if (!tokens_.accept("]")) throw Finding("the interpreter does not know this form of address");
  }

  Register operand(std::string_view word) {
    const auto [known, is_new] = registers_.emplace(word, program_.registers);
    if (!is_new) return known->second;
    // `.reg .b32 %r<9>` declares `%r0` to `%r8`.
    const std::string_view family = word.substr(0, word.find_last_not_of("0123456789") + 1);
    if (word.find_first_of("-0123456789") == 0) {
      program_.constants.emplace_back(known->second, number(word));
    } else if (!declared_.contains(word) && !declared_.contains(family)) {
      program_.constants.emplace_back(known->second, value_of(word));
    }
    return program_.registers++;
  }

  std::uint64_t value_of(std::string_view name) {
    // Blocks have one dimension and grids two.
    if (name == "%tid.y" || name == "%tid.z" || name == "%ctaid.z") return 0;
    if (name == "%ntid.y" || name == "%ntid.z" || name == "%nctaid.z") return 1;
    if (name == "WARP_SZ") return kLanes;
    const auto own = std::ranges::find(program_.variables, name, &Variable::name);
    const Variable& variable = own != program_.variables.end() ? *own : read_module_variable(name);
    return variable.space == Space::kGlobal ? variable.address : variable.address - kVariableWindow;
  }

  const Variable& read_module_variable(std::string_view name) {
    for (std::size_t at = module_.find(name); at != kNotFound; at = module_.find(name, at + 1)) {
      if (module_[at - 1] != ' ' || Tokens(module_.substr(at)).peek() != name) continue;
      Tokens line(module_.substr(module_.rfind('\n', at) + 1));
      while (line.accept(".extern") || line.accept(".visible") || line.accept(".weak")) continue;
      if (space_of(line.peek()) != Space::kGeneric) return read_variable(line);
    }
    throw Finding("the interpreter does not know " + std::string(name) + ": add it to tests/ptx");
  }

  void resolve_labels() {
    for (const auto& [place, label] : jumps_) {
      Instruction& jump = program_.code[place];
      line_ = jump.text;
      jump.targets.clear();
      for (const std::string_view target : jump.operand_count == 0 ? std::vector{label} : target_lists_[label]) {
        if (!places_.contains(target)) throw Finding("there is no such label");
        jump.targets.push_back(places_[target]);
      }
    }
  }

  std::string_view module_;
  Tokens tokens_;
  std::string_view line_;
  Program program_;
  std::set<std::string_view> declared_;
  // The scopes of inline assembly share their names, which is safe as long as no scope hides an outer name.
  std::map<std::string_view, Register> registers_{
      {"_", kSink},           {"%tid.x", kThreadX},    {"%ctaid.x", kBlockX},   {"%ctaid.y", kBlockY},
      {"%ntid.x", kThreadsX}, {"%nctaid.x", kBlocksX}, {"%nctaid.y", kBlocksY}, {"%laneid", kLane}};
  std::map<std::string_view, Place> places_;
  std::map<std::string_view, std::vector<std::string_view>> target_lists_;
  std::vector<std::pair<std::size_t, std::string_view>> jumps_;
};

template <class T>
T field_at(const void* record, std::size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(record) + offset, sizeof(T));
  return value;
}

}  // namespace

// The wrapper points to a header, which images follow. Both kinds of header give their own size and that of their body.
std::string_view ptx_in(const void* fat_binary) {
  constexpr std::uint16_t kPtxImage = 1;
  const auto* header = field_at<const char*>(fat_binary, 8);
  const char* image = header + field_at<std::uint16_t>(header, 6);
  for (const char* end = image + field_at<std::uint64_t>(header, 8); image < end;) {
    const std::string_view body(image + field_at<std::uint32_t>(image, 4), field_at<std::uint64_t>(image, 8));
    const std::string_view text = body.substr(0, body.find('\0'));
    const bool is_plain = text.find("\n.address_size 64\n") != kNotFound && body.size() - text.size() <= 8;
    if (field_at<std::uint16_t>(image, 0) == kPtxImage && is_plain) return text;
    image = body.data() + body.size();
  }
  throw Finding("there is no PTX in plain text: compile for a virtual architecture, with --no-compress");
}

Program parse(std::string_view module, std::string_view kernel) {
  const std::string heading = ".entry " + std::string(kernel) + '(';
  const std::size_t start = module.find(heading);
  if (start == kNotFound) throw Finding("the PTX has no such kernel");
  return Parser(module, start + heading.size()).parse();
}

}  // namespace updraft::ptx
