#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Small pieces of English, for messages.
namespace stridelab {

/// With commas between the thousands, from five digits up: "1000", "16,384".
std::string grouped(std::uint64_t number);
/// "1 byte", "400 bytes", "2 passes".
std::string counted(std::uint64_t number, std::string_view noun);
/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);
std::string capitalized(std::string text);

}  // namespace stridelab
