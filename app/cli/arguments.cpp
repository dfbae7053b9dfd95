#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "cli/commands.hpp"

namespace stridelab::cli {
namespace {

std::string whole_number_fault(const std::string& word) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool whole = error == std::errc() && end == word.data() + word.size();
  return whole ? "" : "'" + word + "' is not a whole number of 0 or more";
}

bool is_general_option(const std::string& word) {
  return word == "-h" || word == "--help" || word == "--version";
}

}  // namespace

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  parser_->add_flag(names, value, help);
}

void Arguments::text(const std::string& names, const std::string& placeholder, std::string& value,
                     const std::string& help, Need need) {
  parser_->add_option(names, value, help)->type_name(placeholder)->required(need == Need::required);
}

void Arguments::list(const std::string& names, const std::string& placeholder,
                     std::vector<std::string>& values, const std::string& help, Need need) {
  CLI::Option* option = parser_->add_option(names, values, help);
  option->type_name(placeholder)->required(need == Need::required);
  if (names.starts_with('-')) option->allow_extra_args(false);
}

void Arguments::number(const std::string& names, const std::string& placeholder, std::uint64_t& value,
                       const std::string& help) {
  parser_->add_option(names, value, help)->type_name(placeholder)->check(whole_number_fault);
}

void Arguments::choice(const std::string& names, const std::vector<std::string>& choices, std::string& value,
                       const std::string& help) {
  parser_->add_option(names, value, help)->type_name("")->check(CLI::IsMember(choices));
}

void Arguments::unknown(std::vector<std::string>& values) {
  parser_->allow_extras();
  parser_->callback([parser = parser_, &values] { values = parser->remaining(); });
}

void Arguments::footer(const std::string& text) { parser_->footer(text); }

bool Arguments::chosen() const { return parser_->parsed(); }

Parser::Parser(const std::string& description, const std::string& version)
    : app_(std::make_unique<CLI::App>(description, "stridelab")) {
  app_->set_version_flag("--version", version);
  app_->require_subcommand(1);
}

Parser::~Parser() = default;

Arguments Parser::subcommand(const std::string& name, const std::string& description) {
  return Arguments(*app_->add_subcommand(name, description));
}

std::optional<int> Parser::parse(std::vector<std::string> words, const std::string& fallback) {
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    passed_on_.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (words.empty() || (words[0].starts_with('-') && !is_general_option(words[0]))) {
    words.insert(words.begin(), fallback);
  }
  try {
    if (!words[0].starts_with('-') && app_->get_subcommand_no_throw(words[0]) == nullptr) {
      throw CLI::ValidationError("There is no command '" + words[0] + "'.");
    }
    std::ranges::reverse(words);
    app_->parse(words);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : static_cast<int>(ExitStatus::bad_usage);
  }
  return std::nullopt;
}

}  // namespace stridelab::cli
