#include "cli/opening_arguments.hpp"

#include <algorithm>
#include <thread>

#include "cli/card_option.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace stridelab::cli {

void OpeningArguments::declare(Arguments& arguments) {
  arguments.list("WHAT", "", subjects_, "A lesson, or a program's .cu files, to open at once");
  arguments.nvcc_flags(nvcc_flags_);
  arguments.text("--in", "DIR", folder_,
                 "Start that program in this folder, whose files the page may then show");
  add_card_option(arguments, card_);
  device_.declare(arguments);
}

std::vector<fs::path> OpeningArguments::readable_folders() const {
  if (folder_.empty()) return {};
  std::error_code ignored;
  if (!fs::is_directory(folder_, ignored)) throw Error("--in takes a folder, and " + folder_ + " is none.");
  return {fs::absolute(folder_)};
}

void OpeningArguments::choose_device(session::Session& session) const {
  device_.check_allows_card(!card_.empty());
  if (!card_.empty()) session.execute(session::command::SimulateCard{card_, false});
  if (device_.name() != "gpu") return;
  session.execute(session::command::FindGpus{});
  while (!session.snapshot().gpus) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    session.update();
  }
  if (const auto gpus = session.snapshot().gpus; gpus && gpus->names.empty()) throw Error(gpus->why_none);
  session.execute(session::command::UseCard{
      static_cast<std::uint32_t>(std::min<std::uint64_t>(device_.card(), UINT32_MAX))});
}

void OpeningArguments::apply(session::Session& session,
                             const std::vector<std::string>& program_arguments) const {
  if (subjects_.empty() && !(program_arguments.empty() && nvcc_flags_.empty() && folder_.empty()))
    throw Error("Name the program that the flags, the folder or the arguments after -- are for.");
  choose_device(session);
  if (subjects_.empty()) return;
  session.execute(session::command::Open{.name = subjects_.front(),
                                         .more_files = {subjects_.begin() + 1, subjects_.end()},
                                         .arguments = program_arguments,
                                         .folder = folder_.empty() ? fs::path() : fs::absolute(folder_),
                                         .nvcc_flags = nvcc_flags_});
}

}  // namespace stridelab::cli
