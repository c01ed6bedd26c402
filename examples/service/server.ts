// PUT, GET and DELETE /environments/NAME. It has no authentication, so it listens on this computer only.
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { DiagnosticError } from "groundplan";
import { Environments } from "./environments.js";

type Reply = [status: number, body: object];

// The name becomes a folder's, so it can hold no dot or slash.
const ROUTE = /^\/environments\/([a-z0-9][a-z0-9-]{0,39})$/;
const MOST_BYTES = 4096;

const stopping = new AbortController();
const environments = new Environments(process.env.ENVIRONMENTS ?? "environments", stopping.signal);

async function answer(request: IncomingMessage): Promise<Reply> {
  const name = ROUTE.exec(request.url ?? "")?.[1];
  if (name === undefined) return [404, { error: "Use /environments/NAME, with small letters, digits and hyphens." }];
  switch (request.method) {
    case "PUT":
      if (!(Number(request.headers["content-length"]) <= MOST_BYTES)) {
        return [413, { error: `Send a greeting with a Content-Length of at most ${MOST_BYTES}.` }];
      }
      return [200, await environments.provision(name, await text(request))];
    case "GET": {
      const outputs = await environments.find(name);
      return outputs ? [200, outputs] : [404, { error: "There is no such environment." }];
    }
    case "DELETE":
      await environments.destroy(name);
      return [200, {}];
    default:
      return [405, { error: "Use PUT, GET or DELETE." }];
  }
}

function failure(thrown: unknown): Reply {
  if (thrown instanceof DiagnosticError) return [422, { diagnostics: thrown.diagnostics }];
  console.error(thrown);
  return [500, { error: "Internal error." }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(failure);
  response.writeHead(status, { "content-type": "application/json" }).end(`${JSON.stringify(body)}\n`);
});
server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});

// Changes under way finish and are recorded. The process then ends, because nothing is left running.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    stopping.abort();
    server.close();
  });
}
