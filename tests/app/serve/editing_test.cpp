// No edit is lost. These tests edit a header, which the lab saves but does not compile.

#include <future>

#include "app/serve/client.hpp"
#include "session/document.hpp"

namespace stridelab::web {
namespace {

struct Editing : Served {
  Editing() {
    write_scratch_file(file, "first\n");
    client.settle({{"type", "openFile"}, {"file", "a.cuh"}});
    base = client.parts["document"]["version"];
  }

  fs::path file = workspace / "a.cuh";
  fs::path kept = workspace / "a.outside-1.cuh";
  std::string base;
};

}  // namespace

TEST_CASE_FIXTURE(Editing, "a tab has no conflict with itself, even if replies are lost or edits come late") {
  const Json early = client.edit_request("a.cuh", "second\n", base);
  client.call("edit", early);
  client.call("edit", early);
  const std::string version = client.edit("a.cuh", "third\n", base);
  client.call("edit", early);
  client.edit("a.cuh", "<b>é</b> 😀\n", version);
  client.settle();
  CHECK(client.parts["document"]["text"] == "<b>é</b> 😀\n");
  CHECK(client.parts["code"]["saved"] == true);
  CHECK(read_file(file) == "<b>é</b> 😀\n");
  CHECK_FALSE(is_taken(kept));
}

TEST_CASE_FIXTURE(Editing, "if two tabs edit one version, both texts are kept") {
  Client second(server.port(), "second");
  client.edit("a.cuh", "from the first tab\n", base);
  second.edit("a.cuh", "from the second tab\n", base);
  client.settle();
  CHECK(read_file(file) == "from the second tab\n");
  CHECK(read_file(kept) == "from the first tab\n");
  CHECK(contains(client.parts["status"]["notice"].get<std::string>(), "a.outside-1.cuh"));
}

TEST_CASE_FIXTURE(Editing, "an edit is saved even if another tab has closed its file") {
  Client(server.port(), "second").command({{"type", "close"}});
  client.edit("a.cuh", "typed meanwhile\n", base);
  CHECK(read_file(file) == "typed meanwhile\n");
  CHECK_FALSE(is_taken(kept));
}

TEST_CASE_FIXTURE(Editing, "what the window saves is kept, whether or not the server has seen it yet") {
  session::Document in_window(file);
  in_window.edit("from the window\n");
  in_window.save();
  SUBCASE("seen") {
    while (client.parts["document"]["text"] != "from the window\n") client.poll(true);
  }
  SUBCASE("not seen") {}
  client.edit("a.cuh", "from the page\n", base);
  client.settle({{"type", "run"}});
  CHECK(read_file(file) == "from the page\n");
  CHECK(read_file(kept) == "from the window\n");
}

TEST_CASE_FIXTURE(Editing, "a restarted server takes an edit that was made from the old one's version") {
  const std::string generation = client.parts["status"]["generation"];
  client.command({{"type", "close"}});
  const TestServer next(workspace);
  Client again(next.port());
  again.edit("a.cuh", "typed while it was down\n", base);
  CHECK(read_file(file) == "typed while it was down\n");
  CHECK_FALSE(is_taken(kept));

  again.settle({{"type", "openFile"}, {"file", "a.cuh"}});
  again.call("command", {{"command", {{"type", "saveAs"}, {"file", "b"}}}, {"generation", generation}});
  CHECK_FALSE(is_taken(workspace / "b.cuh"));
  again.command({{"type", "saveAs"}, {"file", "b"}});
  CHECK(is_file(workspace / "b.cuh"));
}

TEST_CASE_FIXTURE(Editing, "a new file never replaces one, and a file's encoding survives an edit") {
  CHECK(
      contains(client.refusal({{"type", "newFile"}, {"template", "helpers.cuh"}, {"file", "a"}}), "exists"));
  client.edit("a.cuh", "uploaded\n", "");
  CHECK(read_file(kept) == "first\n");

  write_scratch_file(workspace / "latin.cuh", "// caf\xe9\r\n");
  write_scratch_file(workspace / "caf\xe9.cuh", "");
  client.settle({{"type", "openFile"}, {"file", "latin.cuh"}});
  CHECK(client.parts["document"]["text"] == "// café\n");
  client.type("// café\n// thé\n");
  CHECK(read_file(workspace / "latin.cuh") == "// caf\xe9\r\n// th\xe9\r\n");
  CHECK(contains(client.call("files", Json::object()).dump(), "caf\uFFFD.cuh"));
}

TEST_CASE_FIXTURE(Editing, "a poll waits for a change, and gets only what has changed") {
  CHECK(client.poll()["parts"].empty());
  std::future<Json> waiting = std::async(std::launch::async, [&] { return client.poll(true); });
  Client(server.port(), "second").edit("a.cuh", "second\n", base);
  const Json changed = waiting.get()["parts"];
  CHECK(changed["document"]["text"] == "second\n");
  CHECK_FALSE(changed.contains("home"));
}

TEST_CASE_FIXTURE(Served, "completion counts places as JavaScript does") {
  const std::string text = "/* 😀é */ cudaMalloc(&p, threadId";
  const Json found = client.call("complete", {{"text", text}, {"cursor", 33}, {"asked", false}});
  CHECK(found["from"] == 25);
  CHECK(found["to"] == 33);
  CHECK(found["names"].at(0)["name"].get<std::string>().starts_with("threadIdx"));
  const Json& call = found["call"];
  const std::size_t from = call["from"];
  CHECK(contains(call["signature"].get<std::string>().substr(from, call["to"].get<std::size_t>() - from),
                 "size_t"));
  CHECK(client.call("complete", {{"text", "x"}, {"cursor", 999}})["call"].is_null());
}

}  // namespace stridelab::web
