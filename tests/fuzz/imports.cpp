#include "fuzz.hpp"
#include "results/csv_writer.hpp"
#include "results/import/importer.hpp"
#include "results/reader.hpp"
#include "scenario/catalogue.hpp"

/// Whatever is imported has to be a result file.
void try_input(std::string_view text) {
  using namespace mpibench::results;
  const auto ignore = [](const std::string&) {};
  import::Remarks remarks;
  import::Importer importer(
      {.system = "fuzz", .ranks = 8, .nodes = 4, .pair_nodes = 2, .memory = "device"},
      mpibench::scenario::catalogue(), remarks);
  const bool has_tables = importer.read(text, {"fuzz.out", "fuzz.out"});
  importer.finish();
  // Every table is imported or named.
  require(!has_tables || !importer.rows().empty() || remarks.losses() > 0);
  std::string written = csv_header();
  for (const Row* row : importer.rows()) written += csv_row(*row);
  size_t rows = 0;
  try {
    parse_rows(
        written, "fuzz.csv", [&](const Row&) { ++rows; }, ignore);
  } catch (const mpibench::InputError&) {
    require(false);
  }
  require(rows == importer.rows().size());
}
