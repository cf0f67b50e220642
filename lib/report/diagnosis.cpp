#include "report/diagnosis.hpp"

#include <fmt/format.h>

#include <optional>

#include "report/words.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

/// Shares of the run: the least that is worth a sentence, and the least for a line of the list.
constexpr double notable_waiting = 0.02, least_listed = 0.001;
constexpr size_t most_listed = 8, most_late = 3;

std::string late_sentence(const profile::Lateness& late, const profile::ProgramProfile& profile) {
  std::vector<std::string> ranks;
  ranks.reserve(late.ranks.size());
  for (const int rank : late.ranks) ranks.push_back(std::to_string(rank));
  const bool is_one = ranks.size() == 1;
  const std::string start = fmt::format("{} of the run is spent waiting for {} {}",
                                        format_share(late.seconds, profile.seconds),
                                        is_one ? "rank" : "ranks", format_values(ranks));
  if (!late.site.empty())
    return fmt::format("{}, mostly in {}: balance the work before that call.", start, late.site);
  return fmt::format("{}, which {} the most: balance the load.", start,
                     is_one ? "computes" : "compute");
}

/// Among three ranks or more, one that computes under a tenth as long as each of the others.
std::optional<size_t> idle_rank(const profile::ProgramProfile& profile) {
  if (profile.by_rank.size() < 3 || !profile.can_be_split()) return std::nullopt;
  const auto least =
      std::ranges::min_element(profile.by_rank, {}, &profile::RankShare::computing_seconds);
  const auto is_like = [&](const profile::RankShare& rank) {
    return rank.computing_seconds <= 10 * least->computing_seconds;
  };
  if (std::ranges::count_if(profile.by_rank, is_like) > 1) return std::nullopt;
  return least - profile.by_rank.begin();
}

std::string site_line(const profile::CallSite& site, const profile::ProgramProfile& profile) {
  constexpr size_t most_frames = 4;
  std::vector<std::string> frames = site.frames;
  if (frames.size() > most_frames) frames.erase(frames.begin() + most_frames - 1, frames.end() - 1);
  const double waiting = site.seconds - site.busy_seconds;
  return fmt::format("{}{}: {}{}{}", format_share(site.seconds, profile.seconds),
                     waiting >= site.seconds / 5
                         ? fmt::format(" ({} waiting)", format_share(waiting, profile.seconds))
                         : "",
                     site.is_exchange ? "the exchange that starts" : site.call,
                     frames.empty() ? "" : " in ", join(frames, ", from "));
}

}  // namespace

std::string format_share(double part, double whole) {
  const double percent = whole > 0 ? 100 * part / whole : 0;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return fmt::format("{:.{}f}%", percent,
                     percent < 9.95 || (percent > 99 && percent < 99.95) ? 1 : 0);
}

std::string split_sentence(const profile::ProgramProfile& profile) {
  const auto share = [&](double seconds) { return format_share(seconds, profile.seconds); };
  const std::string start =
      fmt::format("{} ran for {} on {}", profile.program, format_time(1e6 * profile.seconds),
                  plural(profile.ranks, "rank"));
  if (!profile.can_be_split())
    return start +
           ". Several threads call MPI, and one may wait there while another computes, so the "
           "run can't be split into computing and waiting. The shares add up the threads' times.";
  return fmt::format("{}: {} computing, {} moving data and {} waiting.", start,
                     share(profile.computing_seconds()), share(profile.mpi.busy_seconds),
                     share(profile.waiting_seconds()));
}

std::vector<std::string> causes(const profile::ProgramProfile& profile) {
  std::vector<std::string> lines, pickling;
  const auto idle = idle_rank(profile);
  if (idle) {
    lines.push_back(fmt::format(
        "Rank {} hardly computes, like a master that only hands out work. Its time in MPI is {} of "
        "the run.",
        *idle,
        format_share(profile.by_rank[*idle].mpi_seconds / static_cast<double>(profile.ranks),
                     profile.seconds)));
  }
  for (const profile::Lateness& late : profile.late) {
    const bool is_explained = idle && std::ssize(late.ranks) == profile.ranks - 1;
    if (!is_explained && late.seconds >= notable_waiting * profile.seconds &&
        lines.size() < most_late)
      lines.push_back(late_sentence(late, profile));
  }
  if (lines.empty() && !profile.by_rank.empty() && profile.can_be_split() &&
      profile.waiting_seconds() >= 5 * notable_waiting * profile.seconds)
    lines.emplace_back(
        "No rank is late throughout. The ranks wait for each other in turn, as in a pipeline or "
        "where the work varies from step to step.");
  for (const profile::CallSite& site : profile.sites) {
    if (site.pickles && !site.is_start_up && !site.frames.empty() &&
        site.seconds >= least_listed * profile.seconds)
      pickling.push_back(site.frames.front());
  }
  if (!pickling.empty()) {
    lines.push_back(
        fmt::format("It pickles its messages in {}. mpi4py's lower-case calls copy the data at "
                    "both ends, and the upper-case ones send an array's buffer as it is.",
                    format_values(pickling)));
  }
  return lines;
}

void add_diagnosis(const profile::ProgramProfile& profile, Page& page) {
  std::vector<std::string> sentences = causes(profile);
  sentences.insert(sentences.begin(), split_sentence(profile));
  page.paragraph(join(sentences, " "));
  std::vector<Page::Line> lines{{"The calls with the largest shares of the run:", 0}};
  for (const profile::CallSite& site : profile.sites) {
    const double least = site.is_start_up ? notable_waiting : least_listed;
    if (site.seconds >= least * profile.seconds && lines.size() <= most_listed)
      lines.push_back(
          {site_line(site, profile) + (site.is_start_up ? "; called once or twice" : "")});
  }
  if (lines.size() > 1) page.lines(std::move(lines));
}

std::string coverage_sentence(const profile::ProgramProfile& profile) {
  std::string text =
      fmt::format("The scenario covers {} of the time spent moving data.",
                  format_share(profile.covered.busy_seconds, profile.mpi.busy_seconds));
  double stand_ins = 0, others = 0;
  for (const profile::Pattern& pattern : profile.patterns) {
    for (const profile::SizeClass& point : pattern.points)
      stand_ins += point.is_stand_in ? point.busy_seconds : 0;
  }
  if (stand_ins >= least_listed * profile.mpi.busy_seconds)
    text += fmt::format(" For {} it has only stand-ins.",
                        format_share(stand_ins, profile.mpi.busy_seconds));
  std::vector<std::string> calls;
  for (const profile::Calls& own : profile.not_understood) {
    calls.push_back(own.call);
    others += own.busy_seconds;
  }
  if (others >= least_listed * profile.mpi.busy_seconds)
    text += fmt::format(" Not understood: {} ({}).", format_share(others, profile.mpi.busy_seconds),
                        format_values(calls));
  return text;
}

}  // namespace mpibench::report
