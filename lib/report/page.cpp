#include "report/page.hpp"

#include <array>

#include "report/json.hpp"
#include "support/text.hpp"

namespace mpibench::report {

void Page::command(std::string text, std::string command) {
  blocks_.push_back({part_, Kind::paragraph, std::move(text), {{std::move(command), 1, true}}});
}

void Page::lines(std::vector<Line> lines) {
  if (!lines.empty()) blocks_.push_back({part_, Kind::list, {}, std::move(lines)});
}

void Page::list(const std::vector<std::string>& items) {
  std::vector<Line> all;
  all.reserve(items.size());
  for (const std::string& item : items) all.push_back({item});
  lines(std::move(all));
}

void Page::table(Table table) {
  if (!table.rows().empty()) blocks_.push_back({part_, Kind::table, {}, {}, std::move(table)});
}

std::string Page::terminal() const {
  std::string text;
  for (const Block& block : blocks_) {
    if (!text.empty()) text += '\n';
    if (block.kind == Kind::chapter) text += mpibench::paragraph("== " + block.text);
    if (block.kind == Kind::heading || block.kind == Kind::paragraph)
      text += wrap(printable(block.text)) + '\n';
    if (block.kind == Kind::table) text += block.table.terminal(2);
    for (const Line& line : block.lines) {
      text += line.command ? "    $ " + printable(line.text) + '\n'
                           : mpibench::paragraph(line.text, 2 * line.depth);
    }
  }
  for (const std::string& outcome : outcomes_) text += '\n' + wrap(printable(outcome)) + '\n';
  return text;
}

std::string Page::markdown() const {
  std::string text;
  for (const std::string& outcome : outcomes_)
    text += (text.empty() ? "### " : "\n### ") + markdown_text(outcome) + '\n';
  for (const Block& block : blocks_) {
    constexpr std::array marks{"## ", "### ", ""};
    if (!text.empty()) text += '\n';
    if (block.kind < Kind::list)
      text += marks[static_cast<size_t>(block.kind)] + markdown_text(block.text) + '\n';
    if (block.kind == Kind::table) text += block.table.markdown();
    for (const Line& line : block.lines) {
      text += line.command ? "  ```sh\n  " + printable(line.text) + "\n  ```\n"
              : line.depth == 0
                  ? "### " + markdown_text(line.text) + "\n\n"
                  : std::string(2 * line.depth - 2, ' ') + "- " + markdown_text(line.text) + '\n';
    }
  }
  return text;
}

struct BlockWriter {
  Json operator()(const Page::Block& block) const {
    using Kind = Page::Kind;
    constexpr std::array kinds{"chapter", "heading", "paragraph", "list", "table"};
    const Json kind{{"kind", kinds[static_cast<size_t>(block.kind)]}};
    if (block.kind == Kind::table) return merged(kind, json_of(block.table));
    if (block.kind == Kind::paragraph && !block.lines.empty())
      return merged(kind, {{"text", block.text}, {"command", block.lines.front().text}});
    if (block.kind != Kind::list) return merged(kind, {{"text", block.text}});
    return merged(kind,
                  {{"lines", json_list(block.lines, [](const auto& line) { return line.text; })}});
  }
};

std::string Page::json() const {
  JsonWriter writer({{"schema", 1}, {"outcomes", outcomes_}});
  writer.list("blocks", blocks_, BlockWriter());
  return std::move(writer).finish();
}

std::string Page::json_by_part(const std::function<bool(const std::string&)>& is_wanted) const {
  JsonWriter writer(Json{{"outcomes", outcomes_}});
  for (const auto& [part, name] :
       {std::pair(Part::opening, "opening"), {Part::body, "body"}, {Part::closing, "closing"}}) {
    std::vector<Block> own;
    for (const Block& block : blocks_) {
      if (block.part == part) own.emplace_back(block).table.keep_benchmarks(is_wanted);
    }
    writer.list(name, own, BlockWriter());
  }
  return std::move(writer).finish();
}

}  // namespace mpibench::report
