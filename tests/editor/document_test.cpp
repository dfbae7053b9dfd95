#include "editor/document.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "editor/editing.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace stridelab::editor {
namespace {

using Event = Document::Event;
using Events = std::vector<Event>;

/// A document in a folder of its own, with a clock that the test turns.
struct Desk {
  explicit Desk(const std::string& bytes = "one\n") : document(created(bytes)) {}

  fs::path created(const std::string& bytes) const {
    fs::create_directory(path.parent_path());
    write_file_atomically(path, bytes);
    return path;
  }

  Events wait(int updates = 10) {
    Events events;
    for (int i = 0; i < updates; ++i) {
      const Event event = document.update(now += Document::update_interval);
      if (event != Event::none) events.push_back(event);
    }
    return events;
  }

  void write_in_place(const std::string& bytes) const { std::ofstream(path) << bytes; }

  TemporaryFolder folder;
  fs::path path = folder.path() / "my work" / "add.cu";
  Document document;
  Document::Clock::time_point now = Document::Clock::now();
};

TEST_CASE("a document is saved once typing pauses") {
  Desk desk;
  CHECK(desk.wait().empty());
  for (int key = 0; key < 5; ++key) {
    type_character(desk.document.buffer(), 'x');
    CHECK(desk.wait(2).empty());
  }
  CHECK(desk.document.has_unsaved_edits());
  CHECK(desk.wait() == Events{Event::saved});
  CHECK(read_file(desk.path) == "xxxxxone\n");
  CHECK_FALSE(desk.document.has_unsaved_edits());
}

TEST_CASE("line endings, a byte-order mark and bytes that are not UTF-8 are kept") {
  Desk desk("\xEF\xBB\xBF// caf\xE9\r\nb\r\n");
  CHECK(desk.document.buffer().text() == "// caf\xE9\nb\n");
  paste(desk.document.buffer(), "x\r\ny\n");
  CHECK(desk.document.save() == Event::saved);
  CHECK(read_file(desk.path) == "\xEF\xBB\xBFx\r\ny\r\n// caf\xE9\r\nb\r\n");
}

TEST_CASE("a file that is only opened is never written") {
  Desk desk("mixed\r\nendings\n");
  CHECK(desk.document.save() == Event::none);
  CHECK(read_file(desk.path) == "mixed\r\nendings\n");
}

TEST_CASE("another editor's save is loaded, and can be undone") {
  Desk desk;
  desk.wait();
  SUBCASE("by renaming a new file over it") { write_file_atomically(desk.path, "three\n"); }
  SUBCASE("by emptying it first") {
    desk.write_in_place("");
    CHECK(desk.wait(1).empty());
    desk.write_in_place("three\n");
  }
  SUBCASE("by moving it aside first") {
    fs::rename(desk.path, desk.folder.path() / "add.cu~");
    CHECK(desk.wait(1).empty());
    desk.write_in_place("three\n");
  }
  CHECK(desk.wait() == Events{Event::reloaded});
  CHECK(desk.document.buffer().text() == "three\n");
  desk.document.buffer().undo();
  CHECK(desk.document.buffer().text() == "one\n");
}

TEST_CASE("a change outside during unsaved edits keeps both versions, every time") {
  Desk desk;
  paste(desk.document.buffer(), "mine ");
  desk.write_in_place("two\n");
  CHECK(desk.document.save() == Event::kept_both);
  const fs::path first = desk.document.other_version();
  CHECK(first.filename() == "add.outside-1.cu");

  paste(desk.document.buffer(), "again ");
  desk.write_in_place("six\n");
  CHECK(desk.wait() == Events{Event::kept_both});
  CHECK(read_file(desk.path) == "mine again one\n");
  CHECK(read_file(first) == "two\n");
  CHECK(read_file(desk.document.other_version()) == "six\n");
}

TEST_CASE("a failed save is reported once, and tried until it works") {
  Desk desk;
  paste(desk.document.buffer(), "mine ");
  fs::remove_all(desk.path.parent_path());
  CHECK(desk.wait(30) == Events{Event::failed});
  CHECK(desk.document.problem() == "Cannot write " + desk.path.string() +
                                       ": No such file or directory. Your latest edits are not saved.");
  CHECK(desk.document.save() == Event::failed);

  desk.now = Document::Clock::now();
  fs::create_directory(desk.path.parent_path());
  CHECK(desk.wait() == Events{Event::saved});
  CHECK(desk.document.problem().empty());
  CHECK(read_file(desk.path) == "mine one\n");
}

TEST_CASE("a deleted file is reported, and comes back only when it is saved") {
  Desk desk;
  fs::remove(desk.path);
  CHECK(desk.wait() == Events{Event::failed});
  CHECK_FALSE(fs::exists(desk.path));
  CHECK(desk.document.save() == Event::saved);
  CHECK(read_file(desk.path) == "one\n");
}

TEST_CASE("what is not a text file is refused") {
  const Desk desk;
  CHECK_THROWS_WITH_AS(Document{desk.folder.path()}, doctest::Contains("is not a file"), Error);
  CHECK_THROWS_WITH_AS(Document{desk.folder.path() / "gone.cu"}, doctest::Contains("No such file"), Error);
  desk.write_in_place(std::string("\xFF\xFEi\0n\0", 6));
  CHECK_THROWS_WITH_AS(Document{desk.path}, doctest::Contains("UTF-8"), Error);
}

}  // namespace
}  // namespace stridelab::editor
