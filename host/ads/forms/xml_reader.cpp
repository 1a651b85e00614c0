#include "host/ads/forms/xml_reader.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <exception>

#include "host/ads/forms/bracketed.hpp"
#include "host/classad/syntax/unparse.hpp"

namespace updraft::ads {
namespace {

constexpr const char* kNoValue = "this attribute has no value that HTCondor writes";

/// HTCondor leaves the backslashes of the new syntax in, but for those before quotes.
std::string in_quotes(std::string_view content) {
  std::string literal = "\"";
  for (bool is_escaped = false; const char c : content) {
    if (c == '"' && !is_escaped) literal += '\\';
    literal += c;
    is_escaped = c == '\\' && !is_escaped;
  }
  return literal + ((literal.size() - 1 - literal.find_last_not_of('\\')) % 2 == 1 ? "\\\"" : "\"");
}

std::string_view xml_attribute(const char** pairs, std::string_view name) {
  for (; *pairs != nullptr; pairs += 2) {
    if (*pairs == name) return pairs[1];
  }
  return "";
}

/// `content` is the element's text or, of a boolean, its `v`.
std::string scalar_source(std::string_view tag, std::string_view content, bool is_item) {
  const std::string_view word = base::trim(content);
  if (tag == "s") return in_quotes(content);
  if (tag == "b") return word.find_first_of("tT1") == 0 ? "true" : "false";
  if (tag == "un" || tag == "er") return tag == "un" ? "undefined" : "error";
  if (tag == "at" || tag == "rt") return fmt::format("{}Time({})", tag == "at" ? "abs" : "rel", in_quotes(word));
  if (tag == "r" && word.find('N') != std::string_view::npos) return fmt::format("real({})", in_quotes(word));
  if (word.empty() || (tag != "i" && tag != "r" && tag != "e")) throw MalformedValue(kNoValue);
  std::string source(word);
  if (tag == "r" && word.find_first_of(".eE") == std::string_view::npos) source += ".0";
  return is_item ? as_item(source) : source;
}

/// Turns the elements within one `<a>` of an ad into the text of its value.
class XmlValue {
 public:
  void restart() {
    source_.clear();
    fault_.clear();
    depth_ = 0;
  }

  void open(std::string_view tag, const char** attributes) {
    content_ = tag == "b" ? xml_attribute(attributes, "v") : "";
    guard([&] {
      if (tag == "a") {
        source_ +=
            unparse(classad::Expr{.kind = classad::Expr::Kind::kReference, .name = xml_attribute(attributes, "n")}) +
            '=';
        return;
      }
      if (depth_ > 0 && !source_.ends_with('{') && !source_.ends_with('=')) source_ += ',';
      if (tag != "l" && tag != "c") return;
      check_value_depth(++depth_);
      source_ += tag == "l" ? '{' : '[';
    });
  }

  void add_text(std::string_view text) { content_ += text; }

  void close(std::string_view tag) {
    guard([&] {
      if (tag == "l" || tag == "c") --depth_;
      source_ += tag == "a" ? ";" : tag == "l" ? "}" : tag == "c" ? "]" : scalar_source(tag, content_, depth_ > 0);
    });
  }

  void store(SegmentBuilder& builder, SegmentBuilder::ColumnId column, std::uint32_t line) const {
    if (fault_.empty() && !source_.empty()) {
      builder.set(column, source_, line);
    } else {
      builder.set_malformed(column, fault_.empty() ? kNoValue : fault_, line);
    }
  }

 private:
  template <class Step>
  void guard(const Step& step) try {
    if (fault_.empty()) step();
  } catch (const std::runtime_error& error) {
    fault_ = error.what();
  }

  std::string source_;
  std::string content_;
  std::string fault_;
  int depth_ = 0;
};

/// Feeds Expat one document after another. It loads no DTD and no outside entity.
class XmlReader {
 public:
  XmlReader(base::InputFile& file, std::size_t threads)
      : file_(file.name()), window_(in_order(file, threads)), builder_(file.name(), classad::Syntax::kNew) {}

  Part read() {
    read_on();
    at_ = window_.text().size() - base::without_byte_order_mark(window_.text()).size();
    while (!builder_.gave_up() && find_document()) read_document();
    return builder_.finish(0);
  }

 private:
  /// How deep an element stands.
  enum Level : std::uint8_t { kDocument = 1, kAd, kAttribute };

  [[nodiscard]] std::string_view rest() const { return window_.text().substr(at_); }

  void pass(std::size_t bytes) {
    line_ += static_cast<std::uint32_t>(std::ranges::count(rest().substr(0, bytes), '\n'));
    at_ += bytes;
  }

  void read_on() {
    if (!window_.advance(std::exchange(at_, 0))) builder_.refuse_as_endless(line_);
  }

  /// Passes the headings of `condor_q`, which stand between documents.
  bool find_document() {
    constexpr std::size_t kLongestStartOfFiller = 32;
    while (!window_.is_last() && !builder_.gave_up() && skip_filler(rest(), 0) + kLongestStartOfFiller > rest().size())
      read_on();
    pass(skip_filler(rest(), 0));
    return !rest().empty() && !builder_.gave_up();
  }

  void read_document() {
    parser_.reset(XML_ParserCreate(nullptr));
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), handler<&XmlReader::open>, handler<&XmlReader::close>);
    XML_SetCharacterDataHandler(parser_.get(), handler<&XmlReader::add_text>);
    const std::size_t start = window_.offset() + at_;
    first_line_ = line_;
    document_end_.reset();
    ad_start_ = 0;
    while (true) {
      const XML_Status status =
          XML_Parse(parser_.get(), rest().data(), static_cast<int>(rest().size()), window_.is_last() ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (document_end_) break;
      if (status != XML_STATUS_OK)
        fail(fmt::format("malformed XML: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))),
             "the file may be cut off or edited: save it again");
      pass(rest().size());
      if (window_.offset() + at_ - start - ad_start_ > SegmentBuilder::kMaxBytesWithoutEnd)
        builder_.refuse_as_endless(line_);
      if (builder_.gave_up()) return;
      read_on();
    }
    pass(std::max(start + *document_end_, window_.offset() + at_) - window_.offset() - at_);
  }

  /// An exception must not pass through Expat.
  template <auto kMember, class... Arguments>
  static void handler(void* data, Arguments... arguments) {
    auto& reader = *static_cast<XmlReader*>(data);
    try {
      if (!reader.failure_) (reader.*kMember)(arguments...);
    } catch (const std::exception&) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  void open(const char* element, const char** attributes) {
    const std::string_view tag = element;
    if (++level_ == kDocument && tag != "classads") fail("this XML has no <classads>", "save ads with -long or -xml");
    if (level_ == kAd) ad_start_ = position();
    if (level_ > kAttribute && column_) value_.open(tag, attributes);
    if (level_ != kAttribute || tag != "a") return;
    column_ = builder_.column(xml_attribute(attributes, "n"));
    value_line_ = present_line();
    value_.restart();
  }

  void add_text(const char* text, int length) {
    if (level_ > kAttribute) value_.add_text({text, static_cast<std::size_t>(length)});
  }

  void close(const char* element) {
    const std::size_t level = level_--;
    if (level > kAttribute && column_) value_.close(element);
    if (level == kAttribute && column_) value_.store(builder_, *column_, value_line_);
    if (level == kAttribute) column_.reset();
    if (level == kAd) builder_.end_ad();
    if (level != kDocument) return;
    document_end_ = position() + static_cast<std::size_t>(XML_GetCurrentByteCount(parser_.get()));
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  [[nodiscard]] std::size_t position() const {
    return static_cast<std::size_t>(XML_GetCurrentByteIndex(parser_.get()));
  }
  [[nodiscard]] std::uint32_t present_line() const {
    return first_line_ + static_cast<std::uint32_t>(XML_GetCurrentLineNumber(parser_.get())) - 1;
  }

  [[noreturn]] void fail(const std::string& cause, const char* remedy) const {
    throw base::InputError({{file_, present_line() + std::size_t{1}}, cause, remedy});
  }

  const std::string& file_;
  Window window_;
  SegmentBuilder builder_;
  std::size_t at_ = 0;      // In the window.
  std::uint32_t line_ = 0;  // There.
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{nullptr, XML_ParserFree};
  std::exception_ptr failure_;
  // Of the document in hand. Positions count its bytes.
  std::uint32_t first_line_ = 0;
  std::size_t ad_start_ = 0;
  std::optional<std::size_t> document_end_;
  std::size_t level_ = 0;
  // Of the attribute in hand.
  std::optional<SegmentBuilder::ColumnId> column_;
  std::uint32_t value_line_ = 0;
  XmlValue value_;
};

}  // namespace

Part read_xml(base::InputFile& file, std::size_t threads) { return XmlReader(file, threads).read(); }

}  // namespace updraft::ads
