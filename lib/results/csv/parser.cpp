// parse_rows: finds the tables in a text, and gets past what `cat` and killed jobs leave in it.

#include <fmt/format.h>

#include <utility>

#include "results/csv/row_decoder.hpp"
#include "results/reader.hpp"
#include "support/error.hpp"
#include "support/peers.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::results {
namespace {

using csv::Header;

/// Rows start with the schema's number.
bool starts_like_a_row(std::string_view line) { return line[0] >= '0' && line[0] <= '9'; }

class Parser {
 public:
  Parser(std::string_view text, const std::string& source, const RowHandler& handle,
         const WarningHandler& warn, Header header)
      : text_(text),
        source_(source),
        handle_(handle),
        warn_(warn),
        rest_(below(header)),
        decoder_(std::move(header), rest_) {}

  void run() {
    while (!rest_.empty()) {
      read_entry(rest_);
      if (entry_.is_blank() || deliver()) {
        rest_.remove_prefix(entry_.length);
      } else {
        recover();
      }
    }
  }

 private:
  size_t offset(std::string_view part) const { return part.data() - text_.data(); }

  std::string_view below(const Header& header) const {
    const std::string_view from_header = text_.substr(offset(header.line));
    return from_header.substr(csv::first_line(from_header).size());
  }

  void read_entry(std::string_view text) {
    csv::read_entry(text, decoder_.header().separator, entry_);
  }

  /// Hands on the entry's row, or leaves in `problem_` why it has none.
  bool deliver() {
    const Row* row = nullptr;
    try {
      row = &decoder_.decode(entry_);
    } catch (const InputError& error) {
      problem_ = error.what();
      return false;
    }
    handle_(*row);
    return true;
  }

  /// Deals with a line that is no row: a header, a title above one, or the cut end of a file.
  void recover() {
    const std::string_view line = csv::first_line(rest_);
    if (const size_t joint = glued_header(line); joint != 0) {
      finish_file(line.substr(0, joint));
      rest_.remove_prefix(joint);
    } else if (auto header = csv::read_header(rest_)) {
      start_table(std::move(*header), line);
    } else if (is_title(line)) {
      rest_.remove_prefix(line.size());
    } else if (trim(rest_.substr(line.size())).empty() || csv::read_header(after(line))) {
      finish_file(line);
      rest_.remove_prefix(line.size());
    } else {
      fail();
    }
  }

  /// Where the header starts again within a line, as it does after a file with no last line end.
  size_t glued_header(std::string_view line) const {
    const size_t at = line.find(decoder_.header().line);
    if (at == 0 || at == std::string_view::npos || line.substr(0, at) == byte_order_mark) return 0;
    const bool has_more_columns =
        line[at - 1] == decoder_.header().separator && !starts_like_a_row(line);
    return has_more_columns ? 0 : at;
  }

  std::string_view after(std::string_view line) const { return rest_.substr(line.size()); }

  void start_table(Header header, std::string_view line) {
    rest_ = after(line);
    decoder_ = csv::RowDecoder(std::move(header), rest_);
  }

  bool is_title(std::string_view line) const {
    if (line.starts_with('#') || trim(line) == "\x1a") return true;  // or DOS's end of file
    return !starts_like_a_row(line) && entry_.filled_cells() <= 3 && csv::find_header(after(line));
  }

  /// Takes the last line of a file, which is whole, or cut off, or wrong.
  void finish_file(std::string_view line) {
    if (line.ends_with(byte_order_mark)) line.remove_suffix(byte_order_mark.size());
    read_entry(line);
    if (deliver()) return;
    const Header& header = decoder_.header();
    const bool too_short = entry_.cells.size() < header.names.size() || !entry_.well_quoted;
    if (!too_short || (entry_.has_line_end && !problem_.starts_with("the line has"))) fail();
    warn_(place() + ": the last line is cut off, and was left out");
  }

  std::string place() {
    line_ += csv::count_line_ends(text_.substr(counted_, offset(rest_) - counted_));
    counted_ = offset(rest_);
    return fmt::format("{}:{}", source_, line_);
  }

  [[noreturn]] void fail() { throw InputError(place() + ": " + problem_); }

  std::string_view text_;
  const std::string& source_;
  const RowHandler& handle_;
  const WarningHandler& warn_;
  std::string_view rest_;
  csv::RowDecoder decoder_;
  csv::Entry entry_;
  std::string problem_;
  /// Lines are counted only when a message needs them: the text at `counted_` is on `line_`.
  size_t counted_ = 0;
  size_t line_ = 1;
};

}  // namespace

void parse_rows(std::string_view text, const std::string& source, const RowHandler& handle,
                const WarningHandler& warn) {
  // Release 0.1.0 wrote tags as they were typed, in any encoding.
  std::string mended;
  if (!is_utf8(text) && csv::find_header(text)) {
    warn(source + ": has bytes that are not UTF-8, and each is read as '\ufffd'");
    text = mended = as_utf8(text);
  }
  if (trim(text).empty()) throw InputError(source + ": is empty");
  if (text.starts_with("PK\x03\x04")) {
    throw InputError(source + ": is a workbook or an archive; save or unpack it as CSV");
  }
  auto header = csv::find_header(text);
  if (!header) {
    if (const auto hint = import_hint(utf8_text(text, source)))
      throw InputError(source + ": " + *hint);
    throw InputError(source + ":1: is not a result file: no header names run_id and median_us");
  }
  // Rows above the header must not pass for titles.
  csv::Entry entry;
  for (std::string_view above(text.data(), header->line.data()); !above.empty();) {
    csv::read_entry(csv::first_line(above), header->separator, entry);
    if (entry.filled_cells() > header->names.size() / 2 + 4) {
      throw InputError(source + ":1: there are rows above the first header");
    }
    above.remove_prefix(csv::first_line(above).size());
  }
  Parser(text, source, handle, warn, std::move(*header)).run();
}

}  // namespace mpibench::results
