// A loopback server that speaks OpenAI's Chat Completions format.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * `models` maps each model's name to a function from the messages to its reply: a text, or an
 * async iterable of pieces, which lets a test hold a reply half written, or `{ tool, arguments }`.
 */
export async function scriptedServer(models) {
  const keys = new Set();
  const server = createServer(async (request, response) => {
    keys.add(request.headers.authorization);
    const sendJson = (body) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.method === "GET") return sendJson({ data: Object.keys(models).map((id) => ({ id })) });

    const { model, messages, stream } = await json(request);
    const reply = await models[model](messages);
    const pieces = typeof reply === "string" ? [reply] : reply.tool ? [] : reply;
    const tool_calls = reply.tool && [{ index: 0, id: "call_1", type: "function", function: { name: reply.tool, arguments: JSON.stringify(reply.arguments) } }];
    const [finish_reason, usage] = [reply.tool ? "tool_calls" : "stop", { prompt_tokens: 120, completion_tokens: 14 }];
    if (!stream) {
      let content = "";
      for await (const piece of pieces) content += piece;
      return sendJson({ choices: [{ index: 0, message: { role: "assistant", content, tool_calls }, finish_reason }], usage });
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
    for await (const content of pieces) send({ delta: { content } });
    send({ delta: { tool_calls }, finish_reason });
    response.write(`data: ${JSON.stringify({ choices: [], usage })}\n\n`);
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** The Authorization headers that it has been sent. */
    keys,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
