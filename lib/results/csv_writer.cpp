#include "results/csv_writer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/columns.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::results {
namespace {

struct FieldWriter {
  /// Another tool's figures keep every digit that it printed.
  bool exact;

  std::string operator()(const std::string& text) const { return csv_text(text); }
  std::string operator()(const Params& params) const { return csv_text(params.text()); }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    return exact ? fmt::format("{:.15g}", value) : csv_number(value);
  }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(Status status) const { return std::string(name_of(status)); }
  std::string operator()(Verdict verdict) const { return std::string(name_of(verdict)); }
  template <class T>
  std::string operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : "";
  }
};

}  // namespace

bool needs_formula_escape(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

std::string csv_text(std::string_view text) {
  std::string field = needs_formula_escape(text) ? "'" : "";
  field += as_utf8(text);
  // Semicolons and tabs too, since some spreadsheets split on them.
  if (field.find_first_of(",;\t\"\r\n") == std::string::npos && trim(field) == field) return field;
  return '"' + join(split(field, '"'), "\"\"") + '"';
}

std::string csv_number(double value) {
  return std::abs(value) >= 1e5 ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value);
}

std::string csv_line(const std::vector<std::string>& fields) { return join(fields, ",") + '\n'; }

std::string csv_header() {
  std::vector<std::string> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.emplace_back(column.name);
  return csv_line(fields);
}

std::string csv_row(const Row& row) {
  std::vector<std::string> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) {
    fields.push_back(std::visit(
        [&](auto member) { return FieldWriter{!row.tool.empty()}(row.*member); }, column.member));
  }
  return csv_line(fields);
}

}  // namespace mpibench::results
