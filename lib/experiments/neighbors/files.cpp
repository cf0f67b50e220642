// Reads the keys `messages` and `matrix`, and their files.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "experiments/neighbors/pattern.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::experiments {
namespace {

using Numbers = std::vector<int64_t>;
using Words = std::vector<std::string_view>;

/// A spreadsheet's error in a cell is no comment, or its row would silently be lost.
std::string_view without_comment(std::string_view line) {
  for (const char* error : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"}) {
    if (line.starts_with(error)) return line;
  }
  return line.substr(0, line.find('#'));
}

/// Calls `use(words)` for each line that has some. Its errors are given the file and the line.
template <class Use>
void for_each_line(const Value& name, std::string_view text, Use use) {
  constexpr std::string_view separators = " \t,;|\"";
  Words words;
  for (int64_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = without_comment(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
    words.clear();
    for (size_t at = 0; (at = line.find_first_not_of(separators)) != line.npos;) {
      line.remove_prefix(at);
      line.remove_prefix(words.emplace_back(line.substr(0, line.find_first_of(separators))).size());
    }
    try {
      if (!words.empty()) use(words);
    } catch (const InputError& error) {
      name.fail(fmt::format("{}:{}: {}", printable(name.text()), number, error.what()));
    }
  }
}

/// Also as a real number, which is how numpy.savetxt writes it.
int64_t whole_number(std::string_view word, int64_t least, int64_t most, const char* what) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number == std::floor(number) &&
      number >= static_cast<double>(least) && number <= static_cast<double>(most))
    return static_cast<int64_t>(number);
  throw InputError(
      fmt::format("'{}' is no {} from {} to {}", printable(word.substr(0, 40)), what, least, most));
}

using Columns = std::array<size_t, 3>;

/// Where a heading of three words puts the sender, the receiver and the bytes.
Columns columns_named(const Words& heading) {
  const std::array<Words, 3> names{{{"from", "src", "source", "sender"},
                                    {"to", "dst", "dest", "destination", "receiver", "target"},
                                    {"bytes", "size"}}};
  Columns columns{0, 1, 2};
  for (size_t place = 0; place < 3; ++place) {
    for (size_t i = 0; i < 3; ++i) {
      if (std::ranges::count(names[i], lower(heading[place])) > 0) columns[i] = place;
    }
  }
  if (!std::ranges::is_permutation(columns, Columns{0, 1, 2}))
    throw InputError("the order of the columns is unclear; name them from, to and bytes");
  return columns;
}

Numbers read_messages(const Value& name, std::string_view text) {
  const auto is_number = [](std::string_view word) {
    return word.find_first_of("+-0123456789") == 0;
  };
  Numbers numbers;
  Columns columns{0, 1, 2};
  for_each_line(name, text, [&](const Words& words) {
    const bool is_row = is_number(words[0]) ||
                        (words.size() >= 3 && std::all_of(words.end() - 2, words.end(), is_number));
    if (numbers.empty() && !is_row) {  // a title, or the heading
      if (words.size() == 3) columns = columns_named(words);
      return;
    }
    if (words.size() != 3) throw InputError("a row has three values: from, to, bytes");
    numbers.insert(numbers.end(), {whole_number(words[columns[0]], 0, max_ranks - 1, "rank"),
                                   whole_number(words[columns[1]], 0, max_ranks - 1, "rank"),
                                   parse_size(words[columns[2]])});
  });
  return numbers;
}

Numbers listed_messages(const Value& list) {
  Value::List values;
  for (const Value& item : list.items()) {
    if (item.is_list() && item.items().size() != 3)
      item.fail("a row has three values: [from, to, bytes]");
    std::ranges::move(item.items(), std::back_inserter(values));
  }
  if (values.size() % 3 != 0) list.fail("expected rows of [from, to, bytes], or a file of them");
  Numbers numbers;
  for (const Value& value : values)
    numbers.push_back(numbers.size() % 3 == 2 ? value.size() : value.integer(0, max_ranks - 1));
  return numbers;
}

Numbers read_matrix(const Value& name, std::string_view text) {
  constexpr int64_t largest = 2'000'000'000;
  Numbers numbers;
  std::optional<bool> is_mirrored;
  int64_t lacking = 0;
  for_each_line(name, text, [&](const Words& words) {
    if (!is_mirrored) {
      if (words.size() < 5 || lower(words[0]) != "%%matrixmarket")
        throw InputError("a Matrix Market file starts with `%%MatrixMarket matrix coordinate`");
      if (lower(words[2]) != "coordinate")
        throw InputError("only a sparse matrix, in `coordinate` form, has neighbours");
      const std::string symmetry = lower(words[4]);
      const std::vector<std::string> known{"general", "symmetric", "skew-symmetric", "hermitian"};
      if (std::ranges::count(known, symmetry) == 0)
        throw InputError(unknown_name("symmetry", words[4], known));
      is_mirrored = symmetry != "general";
    } else if (words[0].starts_with('%')) {
      return;
    } else if (numbers.empty()) {
      if (words.size() != 3) throw InputError("expected the numbers of rows, columns and entries");
      numbers = {whole_number(words[0], 1, largest, "count"),
                 whole_number(words[1], 1, largest, "count")};
      lacking = whole_number(words[2], 0, largest, "count");
      if (*is_mirrored && numbers[0] != numbers[1])
        throw InputError("a symmetric matrix has to be square");
    } else {
      if (words.size() < 2) throw InputError("an entry starts with its row and its column");
      if (lacking-- == 0) throw InputError("there are more entries than the first lines say");
      const int64_t row = whole_number(words[0], 1, numbers[0], "row") - 1,
                    column = whole_number(words[1], 1, numbers[1], "column") - 1;
      numbers.insert(numbers.end(), {row, column});
      if (*is_mirrored) numbers.insert(numbers.end(), {column, row});
    }
  });
  if (lacking > 0)
    name.fail(
        fmt::format("{}: is cut short, by {} of its entries", printable(name.text()), lacking));
  return numbers;
}

/// A short matrix stands in a result's `params` as its numbers, which `--set` has to take back.
Numbers listed_matrix(const Value& list) {
  if (!list.is_list()) list.fail("expected the name of a Matrix Market file");
  Numbers numbers = list.integers(0, INT32_MAX);
  bool fits = numbers.size() % 2 == 0;
  for (size_t i = 2; i < numbers.size(); ++i) fits = fits && numbers[i] < numbers[i % 2];
  if (!fits) list.fail("expected the name of a Matrix Market file");
  return numbers;
}

template <Numbers FromFile(const Value&, std::string_view), Numbers FromList(const Value&)>
Value load(const Value& written, const Parameter::ReadFile& read) {
  Value::List items = written.items();
  const auto is_whole = [](const Value& item) {
    return item.is_text() || (item.is_list() && std::ranges::any_of(item.items(), &Value::is_list));
  };
  if (written.is_list() && !items.empty() && std::ranges::all_of(items, is_whole)) {  // a sweep
    for (Value& item : items) item = load<FromFile, FromList>(item, read);
    return written.with(std::move(items));
  }
  Numbers numbers = written.is_text() ? FromFile(written, read(written)) : FromList(written);
  if (numbers.empty())
    written.fail(written.is_text() ? printable(written.text()) + ": has no rows"
                                   : "the list is empty");
  return written.with(std::make_shared<const Numbers>(std::move(numbers)));
}

Value as_loaded(const Value& value) { return value; }

}  // namespace

Parameter messages_parameter() {
  return {.name = "messages",
          .help = "rows of [from, to, bytes], or a file of such rows",
          .canonical = as_loaded,
          .is_list = true,
          .changes_the_job = true,
          .replaces = {"degree", "type"},
          .load = load<read_messages, listed_messages>};
}

Parameter matrix_parameter() {
  return {.name = "matrix",
          .help = "a Matrix Market file; it is split by rows, and multiplied by a vector",
          .canonical = as_loaded,
          .is_list = true,
          .changes_the_job = true,
          .replaces = {"degree", "messages"},
          .load = load<read_matrix, listed_matrix>};
}

}  // namespace mpibench::experiments
