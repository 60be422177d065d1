// doctor and config find a server on a usual port, and one that another Bonjour implementation announces.
// Run it through ./run, which gives it a network of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { test } from "node:test";

import { Bonjour } from "bonjour-service";

import { binary, run } from "../support.js";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "this must run in a network namespace of its own");
const ADDRESS = "192.0.2.1";
// Multicast needs a link that is not loopback. Both its ends stay inside the namespace.
for (const command of ["link add near type veth peer name far", `address add ${ADDRESS}/24 dev near`, "link set far up", "link set near up", "route add 224.0.0.0/4 dev near"]) {
  await run("ip", command.split(" "));
}

async function startServer(t, host, port) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers.authorization);
    response.end(JSON.stringify({ data: [{ id: "small" }], models: [{ name: "small" }] }));
  });
  await once(server.listen(port, host), "listening");
  t.after(() => server.close().closeAllConnections());
  return requests;
}

test("both servers are shown, the local one gets no key, and the other gets nothing", async (t) => {
  const [local, announced, bonjour] = [await startServer(t, "127.0.0.1", 1234), await startServer(t, ADDRESS, 5000), new Bonjour()];
  t.after(() => bonjour.destroy());
  const txt = { IPAddress: ADDRESS, Port: "5000", LocalHostName: "studio", ServerIdentifier: "1" };
  await once(bonjour.publish({ name: "Pico AI Server", type: "pico", host: "studio.local", port: 5000, txt }), "up");
  const env = { PICO_API_KEY: "hunter2" };

  const { checks } = JSON.parse((await run(binary, ["doctor", "--json"], { env })).stdout);
  assert.deepEqual(checks.filter((check) => check.name === "found").map((check) => check.detail), [
    "http://localhost:1234 on this machine, with 1 model",
    `http://${ADDRESS}:5000 by Bonjour, as Pico on studio`,
  ]);
  const config = await run(binary, ["config", "claude-code"], { env });
  assert.ok(config.stdout.includes("PICO_BASE_URL=http://localhost:1234") && config.stderr.includes(`http://${ADDRESS}:5000`));
  assert.ok(local.length > 0 && local.every((key) => key === undefined));
  assert.deepEqual(announced, []);
});
