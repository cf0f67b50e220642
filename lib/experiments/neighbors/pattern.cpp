#include "experiments/neighbors/pattern.hpp"

#include <algorithm>

namespace mpibench::experiments {
namespace {

const std::vector<int64_t>& numbers_of(const Value& loaded) {
  return *std::get<Value::Integers>(loaded.content());
}

/// To the next rank and the one before, then to the next but one, and so on round the ring. No rank
/// gets two messages, which would favour the methods that merge them.
std::vector<Transfer> ring(const Context& context) {
  const int rank = context.rank, ranks = context.ranks;
  if (ranks == 1) return {{rank, rank, *context.size}};
  const int64_t degree = std::min<int64_t>(context.parameters.at("degree").integer(), ranks - 1);
  const int64_t element = parse_element(context.parameters.at("type")).size;
  std::vector<Transfer> transfers;
  for (int i = 0; i < degree; ++i) {
    const int ahead = i % 2 == 0 ? 1 + i / 2 : ranks - 1 - i / 2;
    const int64_t bytes = (*context.size / element + i) / degree * element;
    transfers.push_back({rank, (rank + ahead) % ranks, bytes});
    transfers.push_back({(rank + ranks - ahead) % ranks, rank, bytes});
  }
  return transfers;
}

/// Each rank has an even share of the rows and of the vector, and needs the vector's entry for
/// every column in which its rows have one.
std::vector<Transfer> product_with_vector(const std::vector<int64_t>& matrix, int64_t ranks,
                                          int64_t element_bytes) {
  const auto owner = [&](int64_t index, int64_t length) {
    return static_cast<int>(((index + 1) * ranks - 1) / length);
  };
  std::vector<std::pair<int, int64_t>> needed;
  for (size_t i = 2; i < matrix.size(); i += 2) {
    const int rank = owner(matrix[i], matrix[0]);
    if (rank != owner(matrix[i + 1], matrix[1])) needed.emplace_back(rank, matrix[i + 1]);
  }
  std::ranges::sort(needed);
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  std::vector<Transfer> transfers;
  for (const auto& [to, column] : needed) {
    const int from = owner(column, matrix[1]);
    if (transfers.empty() || transfers.back().from != from || transfers.back().to != to)
      transfers.push_back({from, to, 0});
    transfers.back().bytes += element_bytes;
  }
  return transfers;
}

}  // namespace

const Value* listed_transfers(const Value& parameters) {
  const Value* messages = parameters.find("messages");
  return messages != nullptr ? messages : parameters.find("matrix");
}

std::vector<Transfer> transfers_of(const Context& context) {
  const Value* list = listed_transfers(context.parameters);
  if (list == nullptr) return ring(context);
  const std::vector<int64_t>& numbers = numbers_of(*list);
  if (list->key() == "matrix")
    return product_with_vector(numbers, context.ranks,
                               parse_element(context.parameters.at("type")).size);
  std::vector<Transfer> transfers;
  for (size_t i = 0; i < numbers.size(); i += 3)
    transfers.push_back(
        {static_cast<int>(numbers[i]), static_cast<int>(numbers[i + 1]), numbers[i + 2]});
  return transfers;
}

TeamRequest neighbors_team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  const Value* messages = parameters.find("messages");
  const std::vector<int64_t> numbers =
      messages != nullptr ? messages->integers() : std::vector<int64_t>();
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i % 3 != 2)
      request.min_ranks = std::max(request.min_ranks, static_cast<int>(numbers[i]) + 1);
  }
  return request;
}

}  // namespace mpibench::experiments
