#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>

#include "presentation/screen.hpp"

// Text and buttons, as the protocol has them.
namespace stridelab::web {

using Json = nlohmann::json;

/// Every reply is written by this, so that bytes which are not UTF-8 become U+FFFD and break nothing.
inline std::string dumped(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Returns an array of what `convert` makes of each item.
Json each(const auto& items, const auto& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

std::string_view name_of(presentation::Tone tone);
std::string_view name_of(presentation::Details details);
std::string_view name_of(Outcome outcome);
book::Link link_from(const Json& link);

Json tokens_json(std::string_view code, bool is_cuda = true);
Json blocks_json(std::span<const book::Block> blocks);
/// For text in which backticks mark code.
Json prose_json(std::string_view prose);

/// Turns offers into the protocol's `Action`s, and keeps them by their ids. The page presses one by its id,
/// so it can only ask for what the snapshot offers.
class Actions {
 public:
  /// `scope` tells apart offers that have the same name in different places.
  Json action(const presentation::Offer& offer, const std::string& scope = "");
  /// Returns null for an absent offer.
  Json action(const std::optional<presentation::Offer>& offer, const std::string& scope = "");
  /// Leaves out those that are absent.
  Json actions(const std::vector<std::optional<presentation::Offer>>& offers, const std::string& scope = "");
  Json actions(const std::vector<presentation::Offer>& offers, const std::string& scope = "");
  Json menu(const std::string& label, const std::vector<presentation::MenuGroup>& groups,
            const std::string& scope);
  /// Returns null for an absent note.
  Json note(const std::optional<presentation::Note>& note, const std::string& scope = "");
  /// Leaves out those that are absent or have nothing to say.
  Json notes(const std::vector<std::optional<presentation::Note>>& notes);

  /// Returns null if nothing with that id has been offered.
  const presentation::Offer* find(const std::string& id) const;

 private:
  std::map<std::string, presentation::Offer> offered_;
};

}  // namespace stridelab::web
