// Reads the keys `messages` and `matrix`, and their files.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "experiments/neighbors/pattern.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::experiments {
namespace {

using Numbers = std::vector<int64_t>;
using Words = std::vector<std::string_view>;

/// Calls `use(words)` for each line that has some. Its errors are given the file and the line.
template <class Use>
void for_each_line(const Value& name, std::string_view text, Use use) {
  constexpr std::string_view separators = " \t\r,;|\"";
  Words words;
  for (int64_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, std::min(end, text.substr(0, end).find('#')));
    text.remove_prefix(std::min(end + 1, text.size()));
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

int64_t whole_number(std::string_view word, int64_t least, int64_t most, const char* what) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && number >= least && number <= most)
    return number;
  throw InputError(
      fmt::format("'{}' is no {} from {} to {}", printable(word.substr(0, 40)), what, least, most));
}

Numbers read_messages(const Value& name, std::string_view text) {
  Numbers numbers;
  std::array<size_t, 3> columns{0, 1, 2};
  for_each_line(name, text, [&](const Words& words) {
    const auto is_number = [](std::string_view word) {
      return word.find_first_of("+-0123456789") == 0;
    };
    if (numbers.empty() && !is_number(words[0]) &&
        !std::ranges::all_of(words.begin() + 1, words.end(), is_number)) {
      // A title, or the names of the columns.
      constexpr std::array names{"from", "to", "bytes"};
      std::array<size_t, 3> named{};
      for (size_t i = 0; i < 3; ++i)
        named[i] = std::ranges::find(words, names[i], lower) - words.begin();
      if (words.size() == 3 && std::ranges::max(named) < 3) columns = named;
      return;
    }
    if (numbers.empty() && words.size() == 1 && !is_number(words[0])) return;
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
  constexpr int64_t longest_side = 2'000'000'000;
  Numbers numbers;
  std::optional<bool> is_mirrored;
  int64_t lacking = 0;
  for_each_line(name, text, [&](const Words& words) {
    if (!is_mirrored) {
      if (words.size() < 5 || lower(words[0]) != "%%matrixmarket")
        throw InputError("a Matrix Market file starts with `%%MatrixMarket matrix coordinate`");
      if (lower(words[2]) != "coordinate")
        throw InputError("only a sparse matrix, in `coordinate` form, has neighbours");
      is_mirrored = lower(words[4]) != "general";
    } else if (words[0].starts_with('%')) {
      return;
    } else if (numbers.empty()) {
      if (words.size() != 3) throw InputError("expected the numbers of rows, columns and entries");
      numbers = {whole_number(words[0], 1, longest_side, "count"),
                 whole_number(words[1], 1, longest_side, "count")};
      lacking = whole_number(words[2], 0, Value::no_limit, "count");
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
