#include "analysis/launch_scope.hpp"

#include <fmt/format.h>

#include <utility>

namespace stridelab::analysis {

const Site& LaunchScope::site_at(SourceLine line, BufferId buffer, Op op) {
  const auto [site, is_new] = site_ids_.try_emplace({line, buffer, op}, sites_.size());
  if (is_new) {
    const auto [use, is_first] = use_ids_.try_emplace(buffer, used_buffers_.size());
    if (is_first) used_buffers_.push_back(buffer);
    sites_.push_back({line, buffer, op, use->second, site->second});
  }
  return sites_[site->second];
}

Finding LaunchScope::start_finding(FindingKind kind, SourceLine line) const {
  const CallId call = launch().call;
  if (!line.known() && call < recording_.calls.size()) line = recording_.calls[call].line;
  return {.kind = kind, .line = line, .call = call, .launch = launch_};
}

void LaunchScope::add(SequenceNumber sequence, Finding finding) {
  if (launch().overridden) {
    finding.what += fmt::format(" The launch was overridden to be {}.", spelling(launch()));
  }
  findings_.emplace(sequence, std::move(finding));
}

bool LaunchScope::has_error_before(SequenceNumber sequence) const {
  return std::any_of(findings_.begin(), findings_.lower_bound(sequence),
                     [](const auto& entry) { return entry.second.severity == Severity::error; });
}

std::vector<Finding> LaunchScope::take_findings() {
  std::vector<Finding> findings;
  findings.reserve(findings_.size());
  for (auto& [sequence, finding] : std::exchange(findings_, {})) findings.push_back(std::move(finding));
  return findings;
}

std::string LaunchScope::name(SourceLine line) const {
  if (!line.known()) return "library code";
  if (line.file == 0 || line.file >= recording_.sources.size()) return fmt::format("line {}", line.line);
  const std::string_view path = recording_.sources[line.file].path;
  return fmt::format("line {} of {}", line.line, path.substr(path.rfind('/') + 1));
}

}  // namespace stridelab::analysis
