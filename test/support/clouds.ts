// Vertex, Bedrock and Foundry on loopback: each one's address, body and stream around the world's strict API.
import { text as readText } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { listen, sendJson } from './loopback.ts';

const IN_PATH = /^\/model\/(.+)\/invoke-with-response-stream$|\/models\/(.+):streamRawPredict$/;
export const GOOGLE_TOKEN = 'ya29.test-7c1e90ab44';

/** Also plays Google's token service, at /token. `requests` have the `model` from the path put into their body. */
export async function serveCloud(world, steps = [], options = {}) {
  const requests = await world.script(steps, options);
  const { origin } = await listen(world, async (req, res) => {
    const [raw, path] = [await readText(req), decodeURIComponent(req.url)];
    if (path === '/token') return sendJson(res, 200, { access_token: GOOGLE_TOKEN, expires_in: 3600 });
    const [, onBedrock, onVertex] = IN_PATH.exec(path) ?? [];
    const body = { model: onBedrock ?? onVertex, ...JSON.parse(raw) };
    const answer = await world.api.answer(body, { raw, headers: req.headers, path });
    if (answer.status) {
      const { status, message } = answer;
      return sendJson(res, status, onBedrock ? { message } : { error: { message } });
    }
    res.writeHead(200, { 'content-type': onBedrock ? 'application/vnd.amazon.eventstream' : 'text/event-stream' });
    for (const event of answer.events)
      res.write(onBedrock ? chunk(event) : `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    res.end(answer.streamError && frame('exception', answer.streamError, { message: 'Trouble' }));
  });
  return { origin, requests };
}

const chunk = (event) => frame('event', 'chunk', { bytes: Buffer.from(JSON.stringify(event)).toString('base64') });

/** One message of AWS's event stream: two lengths, a checksum, string headers, the payload and a checksum. */
function frame(kind, type, value) {
  const word = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');
  const sealed = (bytes) => Buffer.concat([bytes, word(crc32(bytes))]);
  const headers = Buffer.concat(
    Object.entries({ ':message-type': kind, [`:${kind}-type`]: type }).map(([name, text]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, text.length, ...Buffer.from(text)]),
    ),
  );
  const payload = Buffer.from(JSON.stringify(value));
  const prelude = sealed(Buffer.concat([word(16 + headers.length + payload.length), word(headers.length)]));
  return sealed(Buffer.concat([prelude, headers, payload]));
}
