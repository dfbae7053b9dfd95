#pragma once

#include <string>

#include "course/lesson.hpp"
#include "support/files.hpp"

namespace stridelab {

/// A course of two of the lab's lessons. The first has the chapter in the folder `sample`, which uses all
/// that a chapter can hold. The second has no chapter.
class SmallBook {
 public:
  SmallBook() {
    const Course lab;
    make_folder(root() / "solutions");
    for (const char* id : {"bounds-guard", "strided-add"}) {
      const Lesson& original = lab.lesson(id);
      const fs::path copy = root() / "lessons" / original.folder.filename();
      make_folder(copy);
      for (const char* name : {"lesson.toml", "starter.cu", "checks.cpp", "answers.toml"})
        fs::copy(original.folder / name, copy);
      if (const fs::path answer = original.folder / "managed-chunks.cu"; is_file(answer))
        fs::copy(answer, copy);
      fs::copy(original.solution, root() / "solutions");
    }
    fs::copy(STRIDELAB_SOURCE_DIR "/tests/teaching/book/sample", root() / "lessons",
             fs::copy_options::recursive);
  }

  const fs::path& root() const { return root_.path(); }
  fs::path file(const std::string& name) const { return root() / "lessons/04-bounds-guard" / name; }
  void edit(const std::string& name, std::string_view old, std::string_view replacement) const {
    std::string text = read_file(file(name));
    write_file_atomically(file(name), text.replace(text.find(old), old.size(), replacement));
  }

 private:
  TemporaryFolder root_;
};

}  // namespace stridelab
