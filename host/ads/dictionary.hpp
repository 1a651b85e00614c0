#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "host/ads/segment.hpp"

namespace updraft::ads {

/// Finds the code of a text. An attribute may have another text in each ad, so the entries are small, and the caller
/// keeps the texts.
class Dictionary {
 public:
  void reserve(std::size_t texts) { entries_.reserve(texts); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// The code of an equal text, or else `fresh`, which from now on stands for this one. `text_of` is by code.
  template <class TextOf>
  Code code_for(const HashedText& text, Code fresh, const TextOf& text_of) {
    const auto found = entries_.find(Wanted<TextOf>{text.hash, text.source, text_of});
    return found != entries_.end() ? found->code : entries_.insert({text.hash, fresh}).first->code;
  }

 private:
  struct Entry {
    std::uint32_t hash;
    Code code;
  };

  template <class TextOf>
  struct Wanted {
    std::uint32_t hash;
    std::string_view text;
    const TextOf& text_of;
  };

  struct ByText {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): Boost looks for it.

    std::size_t operator()(const auto& key) const { return key.hash; }
    bool operator()(Entry left, Entry right) const { return left.code == right.code; }
    template <class TextOf>
    bool operator()(const Wanted<TextOf>& wanted, Entry entry) const {
      return wanted.hash == entry.hash && wanted.text == wanted.text_of(entry.code);
    }
  };

  boost::unordered_flat_set<Entry, ByText, ByText> entries_;
};

}  // namespace updraft::ads
