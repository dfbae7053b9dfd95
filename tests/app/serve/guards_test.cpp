// Who may use the server, and which files they can reach through it.

#include "app/serve/client.hpp"
#include "support/installation.hpp"
#include "support/shell_words.hpp"
#include "text/prose.hpp"

namespace stridelab::web {
namespace {

/// A stand-in for the built page.
struct SmallPage {
  SmallPage() {
    make_folder(path);
    write_scratch_file(path / "index.html",
                       R"(<meta content="%NONCE%"><script src="page.js?token=%TOKEN%">)");
    write_scratch_file(path / "page.js", "// The page's code.");
    write_scratch_file(folder.path() / "beside.js", "// This is no part of the page.");
  }

  TemporaryFolder folder;
  fs::path path = folder.path() / "page";
};

int status_with(const Client& client, const Headers& headers) {
  return client.send("POST", "/api/files", headers, "{}").status;
}

Json file_command(const char* type, const std::string& file) {
  return {{"type", type}, {"file", file}, {"template", "helpers.cuh"}};
}

}  // namespace

TEST_CASE("the server listens on the loopback interface only, and shares its port with nobody") {
  const Served lab;
  const std::string port = fmt::format(":{:04X}", lab.server.port());
  std::vector<std::string> addresses;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string rows = is_file(table) ? read_file(table) : "";
    for (const std::string_view row : lines_of(rows)) {
      const std::vector<std::string> fields = shell_words(row);
      if (fields.at(1).ends_with(port) && fields.at(3) == "0A") addresses.push_back(fields[1]);
    }
  }
  CHECK(addresses == std::vector{"0100007F" + port});
  CHECK_THROWS_WITH(TestServer(lab.workspace, {.port = lab.server.port()}),
                    doctest::Contains("another --port"));
}

TEST_CASE("every request needs the token, and the page gets it only from its own address") {
  const SmallPage page;
  const Served lab({.page_folder = page.path});
  const std::string token = test_token;
  for (const std::string target :
       {"/", "/page.js", "/fonts/Inter-Regular.ttf", "/no-such-file", "/api/files"}) {
    const char* method = target.starts_with("/api") ? "POST" : "GET";
    for (const std::string& wrong : {std::string(), token + "x", token.substr(1), "A" + token.substr(1)}) {
      const Reply reply = lab.client.send(method, target, {{"X-Stridelab-Token", wrong}}, "");
      CHECK(reply.status == 401);
      CHECK_FALSE(contains(reply.head + reply.body, token));
      CHECK(lab.client.send(method, fmt::format("{}?token={}", target, wrong), {{"X-Stridelab-Token", ""}})
                .status == 401);
    }
  }
  const Reply opened = lab.client.send("GET", "/?token=" + token, {{"X-Stridelab-Token", ""}});
  CHECK(opened.status == 200);
  CHECK(contains(opened.body, "page.js?token=" + token));
  CHECK(contains(opened.head, "Referrer-Policy: no-referrer\r\n"));
  CHECK_FALSE(contains(opened.head, "Set-Cookie"));
  const Reply proxied = lab.client.send("GET", "/");
  CHECK(proxied.status == 200);
  CHECK_FALSE(contains(proxied.body, token));
}

TEST_CASE("the page may load nothing from elsewhere, and only its own files are served") {
  const SmallPage page;
  const Served lab({.page_folder = page.path});
  const Reply reply = lab.client.send("GET", "/");
  const std::string nonce(split(reply.body, '"').at(1));
  CHECK(nonce.size() == 32);
  CHECK(
      contains(reply.head, "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + nonce + "';"));
  CHECK_FALSE(contains(reply.head, "unsafe"));
  CHECK(contains(reply.head, "X-Content-Type-Options: nosniff"));
  CHECK(lab.client.send("GET", "/page.js").status == 200);
  for (const std::string& target :
       std::vector<std::string>{"/../beside.js", "/%2e%2e/beside.js", "/fonts/../../beside.js",
                                "/page.js%00.js", "/" + (page.folder.path() / "beside.js").string()})
    CHECK_MESSAGE(lab.client.send("GET", target).status == 404, target);
  CHECK(lab.client.send("PUT", "/page.js").status == 405);
}

TEST_CASE("without its page, the server says how to build it, and still answers calls") {
  const TemporaryFolder empty;
  const Served lab({.page_folder = empty.path()});
  const Reply reply = lab.client.send("GET", "/");
  CHECK(reply.status == 503);
  CHECK(contains(reply.body, "./lab serve"));
  CHECK(status_with(lab.client, {}) == 200);
}

TEST_CASE("Host must name the loopback interface, and Origin must be the Host's") {
  const Served lab;
  for (const std::string host : {"localhost:9999", "127.0.0.1:1", "[::1]:8000", "localhost"})
    CHECK(status_with(lab.client, {{"Host", host}, {"Origin", "http://" + host}}) == 200);
  for (const char* host :
       {"", "other.test", "localhost.other.test:80", "127.0.0.1.test", "localhost:80@a.test"})
    CHECK_MESSAGE(status_with(lab.client, {{"Host", host}}) == 403, host);
  for (const char* origin : {"null", "http://other.test", "http://localhost:8001", "file://localhost:8000"}) {
    CHECK_MESSAGE(status_with(lab.client, {{"Host", "localhost:8000"},
                                           {"Origin", origin},
                                           {"X-Forwarded-Host", "other.test"}}) == 403,
                  origin);
  }
  // A form on another site can send this type without asking first.
  CHECK(status_with(lab.client, {{"Content-Type", "text/plain"}}) == 415);
}

TEST_CASE("a proxy works once it has been named") {
  const Served named({.origins = {"https://Lab.test:443/"}});
  CHECK(status_with(named.client, {{"Host", "lab.test"}, {"Origin", "https://lab.test"}}) == 200);
  CHECK(status_with(named.client, {{"Origin", "https://lab.test"}}) == 200);
  CHECK(status_with(named.client, {{"Host", "other.test"}}) == 403);
  CHECK(status_with(named.client, {{"Origin", "https://other.test"}}) == 403);
  CHECK_THROWS_WITH(TestServer(named.workspace, {.origins = {"lab.test"}}),
                    doctest::Contains("--origin takes"));

  const Served hub({.is_behind_proxy = true, .base_path = "user/ada/lab"});
  const auto status = [&](const Headers& headers) {
    return hub.client.send("POST", "/user/ada/lab/api/files", headers, "{}").status;
  };
  CHECK(status({{"Host", "hub.test"}, {"Origin", "https://hub.test"}}) == 200);
  CHECK(status({{"X-Forwarded-Host", "hub.test"}, {"Origin", "https://hub.test"}}) == 200);
  CHECK(status({{"Host", "hub.test"}, {"Origin", "https://other.test"}}) == 403);
  CHECK(status({{"Host", "hub.test"}, {"X-Stridelab-Token", ""}}) == 401);
  CHECK(status_with(hub.client, {}) == 404);
  CHECK(hub.server.address() == fmt::format("http://127.0.0.1:{}/user/ada/lab/", hub.server.port()));
}

TEST_CASE("a request that is too large or malformed is refused, and the server goes on") {
  const Served lab;
  const Client& client = lab.client;
  const std::string large(most_request_bytes + 1, ' ');
  const Reply refused = client.send("POST", "/api/files", {}, large);
  CHECK(refused.status == 413);
  CHECK(contains(refused.json().at("error").get<std::string>(), "4 MiB"));
  const Headers chunked{{"Content-Length", ""}, {"Transfer-Encoding", "chunked"}};
  CHECK(
      client.send("POST", "/api/files", chunked, fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", large.size(), large))
          .status == 413);
  CHECK(status_with(client, {{"Content-Encoding", "gzip"}}) == 415);
  for (const std::string& body :
       {std::string(), std::string("[]"), std::string("{\"tab\": \"\xff\"}"), std::string(100'000, '['),
        std::string(R"({"tab": 1, "have": {}})"),
        std::string(R"({"tab": "", "have": {}, "canvases": [{"name": "figure:-1", "width": 9}]})")}) {
    const Reply reply = client.send("POST", "/api/poll", {}, body);
    CHECK(reply.status == 400);
    CHECK(reply.json().contains("error"));
  }
  CHECK(status_with(client, {}) == 200);
}

TEST_CASE("only the listed commands exist, and they take no flags, build commands, cards or scenes") {
  Served lab;
  for (const char* type : {"open", "openDeck", "simulateCard", "saveFile", "saveScene", "setPreferences"})
    CHECK(lab.client.post("command", {{"command", {{"type", type}}}}).status == 400);
  write_scratch_file(lab.workspace / "own.cuh", "// Mine\n");
  const fs::path mark = lab.folder.path() / "built";
  lab.client.settle({{"type", "openFile"},
                     {"file", "own.cuh"},
                     {"build", "touch " + mark.string()},
                     {"nvcc_flags", {"-I/"}}});
  CHECK(lab.client.parts["document"]["text"] == "// Mine\n");
  CHECK_FALSE(is_taken(mark));

  write_scratch_file(lab.workspace / "talk.scenes", "{}");
  fs::copy_file(installation::executable().replace_filename("stridelab-nvcc"), lab.workspace / "program.cu");
  for (const char* file : {"talk.scenes", "program.cu"})
    CHECK(contains(lab.client.refusal(file_command("openFile", file)), "is not a source"));
  CHECK(contains(lab.client.refusal({{"type", "openDemonstration"}, {"id", "../race"}}), "no demonstration"));
}

TEST_CASE("no path or link leads out of the workspace") {
  Served lab;
  Client& client = lab.client;
  const fs::path outside = lab.folder.path() / "workspace-beside";
  make_folder(outside);
  write_scratch_file(outside / "private.cuh", "// PRIVATE\n");
  write_scratch_file(lab.workspace / "own.cuh", "// Mine\n");
  fs::create_symlink(outside / "private.cuh", lab.workspace / "link.cuh");
  fs::create_symlink(outside / "new.cuh", lab.workspace / "dangling.cuh");
  fs::create_directory_symlink(outside, lab.workspace / "folder");
  fs::create_directory_symlink(outside, lab.workspace / "demonstrations");
  client.settle(file_command("openFile", "own.cuh"));

  for (const std::string& file :
       std::vector<std::string>{outside / "private.cuh", "../workspace-beside/private.cuh", "link.cuh",
                                "dangling.cuh", "folder/private.cuh", "folder/new.cuh", "folder/more/new.cuh",
                                std::string("own.cuh\0.cuh", 12), "progress.json", ""}) {
    for (const char* type : {"openFile", "newFile", "saveAs", "addSource", "compareWithFile"})
      client.refusal(file_command(type, file));
    CHECK_MESSAGE(client.post("edit", client.edit_request(file, "// Changed\n", "")).status == 422, file);
  }
  client.refusal({{"type", "openDemonstration"}, {"id", "race"}});
  client.poll();
  CHECK(client.call("files", Json::object())["files"] == Json::array({"own.cuh"}));
  CHECK_FALSE(contains(client.received, "PRIVATE"));
  CHECK(read_file(outside / "private.cuh") == "// PRIVATE\n");
  CHECK(std::distance(fs::directory_iterator(outside), {}) == 1);
}

TEST_CASE("a solution cannot be opened as a file, even if the workspace holds the course") {
  const TemporaryFolder home;
  const fs::path share = installation::share_folder();
  make_folder(home.path() / "course/lessons");
  make_folder(home.path() / "course/solutions");
  fs::copy(share / "lessons/05-strided-add", home.path() / "course/lessons/05-strided-add",
           fs::copy_options::recursive);
  const fs::path solution = home.path() / "course/solutions/05-strided-add.cu";
  fs::copy_file(share / "solutions/05-strided-add.cu", solution);
  fs::create_symlink(solution, home.path() / "strided-add.cu");
  const TestServer server(home.path(), {}, home.path() / "course");
  const Client client(server.port());

  for (const char* file : {"course/solutions/05-strided-add.cu",
                           "course/lessons/05-strided-add/managed-chunks.cu", "strided-add.cu"})
    CHECK(contains(client.refusal(file_command("openFile", file)), "not among your own files"));
  CHECK(
      contains(client.refusal({{"type", "openLesson"}, {"id", "strided-add"}}), "not among your own files"));
  CHECK(client.call("files", Json::object())["files"].empty());
}

}  // namespace stridelab::web
