#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace stridelab::cli {

/// Declares one subcommand's arguments. It keeps CLI11, which is slow to compile, in a single file.
/// `names` is as CLI11 takes it: "-o,--out" for an option, "FILE" for a positional argument. The variables
/// are filled in when the command line is parsed, and must live until then.
class Arguments {
 public:
  enum class Need { optional, required };

  explicit Arguments(CLI::App& parser) : parser_(&parser) {}

  void flag(const std::string& names, bool& value, const std::string& help);
  /// `placeholder` stands for the value in the help: "DIR".
  void text(const std::string& names, const std::string& placeholder, std::string& value,
            const std::string& help, Need need = Need::optional);
  /// An option that may be repeated, or a positional argument that takes all that are left.
  void list(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
            const std::string& help, Need need = Need::optional);
  void number(const std::string& names, const std::string& placeholder, std::uint64_t& value,
              const std::string& help);
  void choice(const std::string& names, const std::vector<std::string>& choices, std::string& value,
              const std::string& help);
  /// Collects the options that were not declared, for another parser.
  void unknown(std::vector<std::string>& values);
  /// Text for the end of the help.
  void footer(const std::string& text);

  bool chosen() const;

 private:
  CLI::App* parser_;
};

/// The whole command line.
class Parser {
 public:
  Parser(const std::string& description, const std::string& version);
  ~Parser();

  Arguments subcommand(const std::string& name, const std::string& description);

  /// With no subcommand, `fallback` is meant. Returns an exit status if the lab has nothing more to do: the
  /// help or a usage error has been printed.
  std::optional<int> parse(std::vector<std::string> words, const std::string& fallback);
  /// What the last of `words`, which a shell's user is still typing, could become. `lessons` gives the ids.
  /// Where a file is wanted there is nothing, and the shell offers its own.
  std::vector<std::string> completions(const std::vector<std::string>& words,
                                       const std::function<std::vector<std::string>()>& lessons) const;
  /// What followed "--".
  const std::vector<std::string>& passed_on() const { return passed_on_; }

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> passed_on_;
};

}  // namespace stridelab::cli
