// Works the window at random: edits, drags, cancellations, changes of lesson, and any button or key.
// Usage: soak [SECONDS [SEED]]. It reports what the process holds, and fails if that keeps growing.
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "window/driver.hpp"

using namespace stridelab;
using namespace stridelab::window;

namespace {

class Monkey {
 public:
  explicit Monkey(unsigned seed) : random_(seed) { driver_.waits_for_work = false; }

  void act() {
    // A file dialog could write anywhere.
    if (driver_.has("File name")) return driver_.press(ImGuiKey_Escape);
    const std::size_t roll = below(100);
    if (roll < 3 || driver_.lab().session() == nullptr) return open_something();
    if (roll < 7) return edit();
    if (roll < 10) return driver_.press(ImGuiMod_Ctrl | ImGuiKey_Period);
    if (roll < 13) return wait_for_a_picture();
    if (roll < 35) return drag_a_slider();
    if (roll < 45) return driver_.wheel(anywhere(), static_cast<float>(below(9)) - 3);
    if (roll < 55) return driver_.click(anywhere());
    roll < 80 ? press_a_key() : click_a_widget();
  }

  /// Goes to the home page, where the lab should hold the same however long it has run.
  void rest() {
    Lab& lab = driver_.lab();
    lab.later([&lab] { lab.close(); });
    driver_.settle();
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const auto& one_of(const auto& list) { return list[below(list.size())]; }
  Point anywhere() { return {static_cast<float>(below(1280)), static_cast<float>(below(720))}; }

  void open_something() {
    Lab& lab = driver_.lab();
    driver_.window().drop({below(2) == 0
                               ? one_of(lab.course().lessons()).id
                               : std::string(demonstration_prefix) + one_of(lab.demonstrations()).id});
    driver_.move_to(anywhere());
    if (below(3) != 0) wait_for_a_picture();
  }

  void wait_for_a_picture() {
    const auto deadline = Clock::now() + std::chrono::seconds(5);
    driver_.wait_until("a picture", [&] { return !driver_.lab().busy() || Clock::now() > deadline; });
  }

  /// Most edits are undone again, or few programs would be left that compile.
  void edit() {
    if (!driver_.has("Editor")) return;
    driver_.click(driver_.widget("Editor").center());
    driver_.press(ImGuiKey_End);
    driver_.type(one_of(std::array{" ", "// größe", "}", ";"}));
    driver_.press(ImGuiMod_Ctrl | ImGuiKey_R);
    if (below(4) != 0) driver_.press(ImGuiMod_Ctrl | ImGuiKey_Z);
    driver_.press(ImGuiKey_Escape);
  }

  void drag_a_slider() {
    std::vector<Rect> sliders;
    for (const Inspection::Item& item : driver_.widgets()) {
      if (item.name.ends_with(" slider")) sliders.push_back(item.rect);
    }
    if (sliders.empty()) return;
    const Rect slider = one_of(sliders);
    driver_.drag(slider.center(), {slider.x + slider.width * below(100) / 100, slider.y});
  }

  void press_a_key() {
    constexpr std::array others{ImGuiKey_LeftArrow, ImGuiKey_RightArrow, ImGuiKey_UpArrow, ImGuiKey_DownArrow,
                                ImGuiKey_Space,     ImGuiKey_Escape,     ImGuiKey_Home,    ImGuiKey_PageDown};
    if (below(4) == 0 && !ImGui::GetIO().WantTextInput) return driver_.type(std::to_string(below(10)));
    driver_.press(below(2) == 0 ? one_of(others) : static_cast<ImGuiKey>(ImGuiKey_A + below(26)));
  }

  void click_a_widget() {
    if (!driver_.widgets().empty()) driver_.click(one_of(driver_.widgets()).rect.center());
  }

  Driver driver_{{.painted = true}};
  std::mt19937 random_;
};

struct Holdings {
  double heap_mib = 0;
  double resident_mib = 0;
  std::ptrdiff_t descriptors = 0;
  std::ptrdiff_t threads = 0;
};

Holdings holdings() {
  const auto entries = [](const char* folder) {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  };
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const struct mallinfo2 heap = ::mallinfo2();
  return {(heap.uordblks + heap.hblkhd) / 1048576.0, pages * ::getpagesize() / 1048576,
          entries("/proc/self/fd"), entries("/proc/self/task")};
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int rounds = 6;
  const std::chrono::duration<double> length(argc > 1 ? std::stod(argv[1]) : 1800);
  Monkey monkey(argc > 2 ? std::stoul(argv[2]) : 1);
  fmt::print("{:>8}{:>9}{:>10}{:>14}{:>13}{:>9}\n", "seconds", "actions", "heap MiB", "resident MiB",
             "descriptors", "threads");
  const auto start = Clock::now();
  std::vector<Holdings> held;
  std::uint64_t actions = 0;
  for (int round = 1; round <= rounds; ++round) {
    for (; Clock::now() < start + length * round / rounds; ++actions) monkey.act();
    monkey.rest();
    const Holdings now = held.emplace_back(holdings());
    fmt::print("{:>8.0f}{:>9}{:>10.1f}{:>14.1f}{:>13}{:>9}\n", length.count() * round / rounds, actions,
               now.heap_mib, now.resident_mib, now.descriptors, now.threads);
    std::fflush(stdout);
  }
  // The first rounds fill the fonts' and the graphics driver's caches.
  const Holdings& warm = held[1];
  const bool level = held.back().heap_mib <= warm.heap_mib + 16 &&
                     held.back().descriptors <= warm.descriptors + 2 &&
                     held.back().threads <= warm.threads + 2;
  std::puts(level ? "Level." : "What the lab holds has grown.");
  return level ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
