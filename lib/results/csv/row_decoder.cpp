#include "results/csv/row_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "results/timestamp.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::results::csv {
namespace {

constexpr std::array required_columns{"run_id", "benchmark", "experiment", "method",   "params",
                                      "ranks",  "bytes",     "status",     "median_us"};

template <class T>
bool holds(const Column* column) {
  return column != nullptr && std::holds_alternative<T Row::*>(column->member);
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, lower(text)) != words.end();
}

/// Whether this is an empty cell as R, pandas or a spreadsheet writes one.
bool is_absent(std::string_view text) {
  if (!text.empty() && text[0] >= '0' && text[0] <= '9') return false;
  return is_one_of(text, {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"});
}

struct CellReader {
  const Cell& cell;
  DecimalMark mark;

  void operator()(std::string& text) const { text = cell.text(); }
  void operator()(Params& params) const { params = cell.text(); }
  void operator()(std::int64_t& count) const { count = parse_count(cell.raw, mark); }
  void operator()(double& number) const { number = parse_number(cell.raw, mark); }
  void operator()(bool& flag) const {
    flag = is_one_of(cell.raw, {"true", "1", "yes", "wahr", "vrai", "verdadero"});
    if (flag || is_one_of(cell.raw, {"false", "0", "no", "falsch", "faux", "falso"})) return;
    if (!is_absent(cell.raw)) throw InputError("is neither true nor false");
  }
  void operator()(Status& status) const { status = named(Status::failed); }
  void operator()(Verdict& verdict) const {
    verdict = is_absent(cell.raw) ? Verdict::none : named(Verdict::reference);
  }
  template <class T>
  void operator()(std::optional<T>& value) const {
    value.reset();
    if (!is_absent(cell.raw)) (*this)(value.emplace());
  }

  template <class Enum>
  Enum named(Enum last) const {
    const std::string wanted = lower(trim(cell.raw));
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (name_of(static_cast<Enum>(i)) == wanted) return static_cast<Enum>(i);
    }
    std::vector<std::string> names;
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      const std::string_view name = name_of(static_cast<Enum>(i));
      if (!name.empty()) names.emplace_back(name);
    }
    throw InputError("is not one of " + join(names, ", "));
  }
};

DecimalMark find_decimal_mark(const Header& header, std::string_view body) {
  constexpr int most_entries = 1000;
  Entry entry;
  for (int n = 0; n < most_entries && !body.empty() && !read_header(body); ++n) {
    read_entry(body, header.separator, entry);
    body.remove_prefix(entry.length);
    for (size_t i = 0; i < std::min(entry.cells.size(), header.known.size()); ++i) {
      if (!holds<Row::Number>(header.known[i])) continue;
      const DecimalMark mark = decimal_mark_in(entry.cells[i].raw);
      if (mark != DecimalMark::unknown) return mark;
    }
  }
  return header.separator == ',' ? DecimalMark::point : DecimalMark::unknown;
}

[[noreturn]] void refuse(std::string_view column, const Cell& cell, std::string_view cause) {
  const std::string shown = printable(as_utf8(cell.raw.substr(0, 80)));
  throw InputError(fmt::format("{}: '{}' {}", column, shown, cause));
}

}  // namespace

RowDecoder::RowDecoder(Header header, std::string_view body)
    : header_(std::move(header)), mark_(find_decimal_mark(header_, body)) {
  for (size_t i = 0; i < header_.known.size(); ++i) {
    const Column* column = header_.known[i];
    if (column != nullptr && !holds<std::string>(column) && !holds<Params>(column) &&
        !holds<Row::Number>(column)) {
      fewest_cells_ = i + 1;
    }
  }
}

const Row& RowDecoder::decode(const Entry& entry) {
  std::vector<Cell> previous = std::exchange(decoded_, {});  // stays empty if this entry fails
  check_schema(entry);
  if (previous.empty()) check_columns();
  check_shape(entry);

  const bool first = previous.empty();
  previous.resize(header_.known.size());
  std::optional<size_t> timestamp_at;
  bool new_launch = false;
  for (size_t i = 0; i < previous.size(); ++i) {
    const Column* column = header_.known[i];
    if (column == nullptr) continue;
    if (column->name == "timestamp") timestamp_at = i;
    const Cell cell = i < entry.cells.size() ? entry.cells[i] : Cell{};
    if (!first && cell == previous[i]) continue;
    previous[i] = cell;
    new_launch = new_launch || timestamp_at == i || column->name == "run_id";
    decode_cell(*column, cell);
  }
  if (new_launch && timestamp_at) {
    try {
      row_.timestamp = normal_timestamp(previous[*timestamp_at].raw, row_.run_id);
    } catch (const InputError& error) {
      refuse("timestamp", previous[*timestamp_at], error.what());
    }
  }
  check_row();
  decoded_ = std::move(previous);
  row_.tags = without_logins(row_.tags);  // release 0.1.0 stored them as they were typed
  return row_;
}

void RowDecoder::check_schema(const Entry& entry) const {
  const size_t at = std::ranges::find(header_.names, "schema") - header_.names.begin();
  if (at >= std::min(header_.names.size(), entry.cells.size())) return;
  const std::string_view schema = entry.cells[at].raw;
  if (schema.empty() || schema.size() > 9 ||
      schema.find_first_not_of("0123456789") != schema.npos) {
    return;
  }
  if (parse_count(schema, mark_) > current_schema) {
    throw InputError(fmt::format(
        "schema {} is newer than schema {}, which this mpibench reads; upgrade mpibench", schema,
        current_schema));
  }
}

void RowDecoder::check_columns() const {
  if (header_.has("time_us")) throw InputError("this file holds samples, not results");
  std::vector<std::string> missing;
  for (const char* name : required_columns) {
    if (!header_.has(name)) missing.emplace_back(name);
  }
  if (!missing.empty()) throw InputError("the header has no column " + join(missing, ", "));
  for (const Column& column : columns) {
    if (std::ranges::count(header_.known, &column) > 1) {
      throw InputError(fmt::format("the header has the column {} twice", column.name));
    }
  }
}

void RowDecoder::check_shape(const Entry& entry) const {
  if (!entry.well_quoted) throw InputError("a quote is not closed, or text follows it");
  const size_t expected = header_.known.size();
  size_t found = entry.cells.size();
  while (found > expected && entry.cells[found - 1].raw.empty()) --found;
  if (found > expected || found < (entry.has_line_end ? fewest_cells_ : expected)) {
    throw InputError(
        fmt::format("the line has {}, but the header has {}", plural(found, "cell"), expected));
  }
}

void RowDecoder::decode_cell(const Column& column, const Cell& cell) {
  try {
    std::visit([&](auto member) { CellReader{cell, mark_}(row_.*member); }, column.member);
  } catch (const InputError& error) {
    refuse(column.name, cell, error.what());
  }
}

void RowDecoder::check_row() const {
  if (row_.schema != current_schema) {
    throw InputError(fmt::format("schema {} is unknown; this mpibench reads schema {}", row_.schema,
                                 current_schema));
  }
  if (row_.run_id.empty()) throw InputError("run_id is empty, so the row belongs to no launch");
  if (row_.ok() && row_.median_us.value_or(0) <= 0) {
    throw InputError("median_us is empty or zero, though the status is ok");
  }
}

}  // namespace mpibench::results::csv
