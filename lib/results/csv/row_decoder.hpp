#pragma once

#include <string_view>
#include <vector>

#include "results/csv/entries.hpp"
#include "results/csv/header.hpp"
#include "results/csv/numbers.hpp"

namespace mpibench::results::csv {

/// Turns the entries under one header into rows. Errors give the cause; the caller adds the place.
class RowDecoder {
 public:
  /// Looks into `body`, the text under the header, for the decimal mark.
  RowDecoder(Header header, std::string_view body);

  const Header& header() const { return header_; }
  /// The row stays valid until the next call.
  const Row& decode(const Entry& entry);

 private:
  void check_schema(const Entry& entry) const;
  void check_columns() const;
  void check_shape(const Entry& entry) const;
  void decode_cell(const Column& column, const Cell& cell);
  void check_row() const;

  Header header_;
  DecimalMark mark_;
  /// Spreadsheets may leave out empty cells at the end of a line, but no others.
  size_t fewest_cells_ = 0;
  /// The cells that `row_` was made from. Most repeat in the next entry, and are not read again.
  std::vector<Cell> decoded_;
  Row row_;
};

}  // namespace mpibench::results::csv
