// `stridelab serve` as a process: what it prints, and how it ends.

#include <csignal>

#include "app/serve/client.hpp"
#include "support/installation.hpp"
#include "support/subprocess.hpp"

namespace stridelab::web {
namespace {

class ServeProcess {
 public:
  ServeProcess(const fs::path& workspace, const std::string& token)
      : process({{installation::executable().replace_filename("stridelab"), "serve", "--port", "0",
                  "--until-input-ends", "--workspace", workspace},
                 {},
                 {"STRIDELAB_TOKEN=" + token}},
                {{input.reader.get(), STDIN_FILENO},
                 {output.writer.get(), STDOUT_FILENO},
                 {output.writer.get(), STDERR_FILENO}}) {
    output.writer.reset();
    for (char byte = 0; ::read(output.reader.get(), &byte, 1) == 1 && byte != '\n';) first_line += byte;
  }

  std::uint16_t port() const { return std::stoi(std::string(split(first_line, ':').at(2))); }

  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Subprocess process;
  std::string first_line;
};

}  // namespace

TEST_CASE("serve prints its address with a new token each time, and refuses a weak one") {
  const TemporaryFolder workspace;
  const ServeProcess one(workspace.path(), "");
  const ServeProcess other(workspace.path(), "");
  const std::string token(split(one.first_line, '=').back());
  CHECK(one.first_line == fmt::format("http://127.0.0.1:{}/?token={}", one.port(), token));
  CHECK(token.size() == 32);
  CHECK(Client(one.port()).send("POST", "/api/files", {{"X-Stridelab-Token", token}}, "{}").status == 200);
  CHECK(Client(other.port()).send("POST", "/api/files", {{"X-Stridelab-Token", token}}, "{}").status == 401);

  ServeProcess weak(workspace.path(), "short");
  CHECK(contains(weak.first_line, "at least 16"));
  CHECK(weak.process.wait() != 0);
}

TEST_CASE("SIGTERM, Ctrl+C, a hang-up and the end of the input all save the last edit") {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, 0}) {
    const TemporaryFolder workspace;
    write_scratch_file(workspace.path() / "a.cuh", "first\n");
    ServeProcess serve(workspace.path(), test_token);
    Client client(serve.port());
    client.settle({{"type", "openFile"}, {"file", "a.cuh"}});
    client.edit("a.cuh", "last\n", client.parts["document"]["version"]);
    signal == 0 ? serve.input.writer.reset() : serve.process.send(signal);
    CHECK(serve.process.wait() == 0);
    CHECK(read_file(workspace.path() / "a.cuh") == "last\n");
  }
}

TEST_CASE("a program cannot see the token, and whatever it prints stays text" *
          doctest::test_suite("programs")) {
  const TemporaryFolder workspace;
  const ServeProcess serve(workspace.path(), test_token);
  Client client(serve.port());
  client.edit("print.cu", R"(#include <cstdio>
#include <cstdlib>
int main() { printf("<script>\xff\"%s", getenv("STRIDELAB_TOKEN") ? "token" : "no token"); })",
              "");
  client.settle({{"type", "openFile"}, {"file", "print.cu"}});
  CHECK(client.parts["output"]["text"] == "<script>\uFFFD\"no token");
}

}  // namespace stridelab::web
