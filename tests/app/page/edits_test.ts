// No edit is lost. These edit a header, which is saved like any file but costs no compiling.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { Relay } from "./relay.ts";
import type { Server } from "./server.ts";
import { eventually, startServer, Student } from "./student.ts";

const file = "notes.cuh";

async function serverWithNotes(t: TestContext, token = ""): Promise<Server> {
  const server = await startServer(t, { token });
  server.write(file, "// start");
  return server;
}

async function editing(t: TestContext, address: URL): Promise<Student> {
  const student = await Student.visit(t, address);
  await student.openFile(file);
  return student;
}

async function isSaved(server: Server, text: string): Promise<void> {
  await eventually(() => assert.equal(server.read(file), text));
}

test("what is typed while the connection is down arrives when it is back", async (t) => {
  const server = await serverWithNotes(t);
  const relay = new Relay(server.address);
  t.after(() => relay.stop());
  const student = await editing(t, await relay.start());
  // The connection dies after the server has taken the second keystroke, and before its answer arrives.
  const answered = student.page.waitForResponse("**/api/edit");
  await student.page.route("**/api/edit", async (route) => {
    if (!route.request().postData()?.includes('start 1"')) return route.continue();
    await route.fetch().catch(() => null);
    relay.cut();
    return route.abort();
  });
  await student.typeAtEnd(" ");
  await answered;
  await student.page.keyboard.type("1");
  await student.sees("Disconnected.");
  await student.typeAtEnd(" 2");
  await student.sees("not saved");
  relay.mend();
  await isSaved(server, "// start 1 2");
  assert.equal(await student.page.getByText("Disconnected.").count(), 0);
  assert.deepEqual(server.copiesOf("notes"), []);

  // A second tab edits the file while the first cannot hear of it.
  relay.cut();
  await student.typeAtEnd(" 3");
  const other = await Student.visit(t, server.address);
  await other.typeAtEnd(" 4");
  await isSaved(server, "// start 1 2 4");
  relay.mend();
  await isSaved(server, "// start 1 2 3");
  await other.hasCode(/start 1 2 3$/);
  await student.sees(/notes\.outside/);
  assert.deepEqual(
    server.copiesOf("notes").map((copy) => server.read(copy)),
    ["// start 1 2 4"],
  );
});

test("two tabs and another editor take turns, and each sees the others' edits", async (t) => {
  const server = await serverWithNotes(t);
  const first = await editing(t, server.address);
  const second = await first.newTab(server.address);
  await first.typeAtEnd(" 1");
  await second.hasCode(/start 1$/);
  await second.typeAtEnd(" 2");
  await first.hasCode(/start 1 2$/);
  await isSaved(server, "// start 1 2");
  server.write(file, "// start 1 2 3");
  await first.hasCode(/start 1 2 3$/);
  await first.typeAtEnd(" 4");
  await isSaved(server, "// start 1 2 3 4");
  assert.deepEqual(server.copiesOf("notes"), []);
});

test("an edit that a killed server had taken but not saved is sent to the next one", async (t) => {
  const token = "a-token-for-both-servers";
  const server = await serverWithNotes(t, token);
  const student = await editing(t, server.address);
  const taken = student.page.waitForResponse("**/api/edit");
  await student.typeAtEnd("!");
  await taken;
  await server.stop("SIGKILL");
  await student.sees("Disconnected.");
  await server.start({ port: server.address.port, token });
  await isSaved(server, "// start!");
});

test("after a restart with a new token, a new tab finds the edits of a closed one", async (t) => {
  const server = await serverWithNotes(t);
  const student = await editing(t, server.address);
  await server.stop();
  await student.typeAtEnd(" 1");
  await server.start({ port: server.address.port });
  await student.sees("no longer accepts this page's address");
  await student.page.close();
  const next = await student.newTab(server.address);
  await next.openFile(file);
  await next.hasCode(/start 1$/);
  await isSaved(server, "// start 1");
});

test("edits that came from another port outlast a reload and a second restart", async (t) => {
  const server = await serverWithNotes(t);
  const student = await editing(t, server.address);
  const restart = async () => {
    await server.start();
    await student.page.getByLabel("paste its new address").fill(server.address.href);
    await student.button("Reconnect").click();
    await student.button(file).waitFor();
  };
  await server.stop();
  await student.typeAtEnd(" 1");
  await restart();
  await student.page.reload();
  await student.sees("This browser has edits");
  await server.stop();
  await restart();
  await student.button(`Open ${file}`).click();
  await student.hasCode(/start$/);
  await student.button("Restore them").click();
  await isSaved(server, "// start 1");
});

test("edits follow the student to another port, and replace nothing unasked", async (t) => {
  const server = await serverWithNotes(t);
  const student = await editing(t, server.address);
  await server.stop();
  await student.typeAtEnd(" 1");
  server.write(file, "// newer");
  await server.start();
  await student.page.getByLabel("paste its new address").fill(server.address.href);
  await student.button("Reconnect").click();
  await student.openFile(file);
  await student.hasCode(/newer$/);
  await student.button("Restore them").click();
  await isSaved(server, "// start 1");
  assert.deepEqual(
    server.copiesOf("notes").map((copy) => server.read(copy)),
    ["// newer"],
  );
});
