import { describe, expect } from 'vitest';
import { findProxy, nameProxy } from '../../src/mcp/proxy.ts';
import { listen } from '../support/loopback.ts';
import { serveProxy } from '../support/proxy.ts';
import { NEVER, startRuntime } from '../support/runtime.ts';
import { serve } from '../support/serving.ts';
import { guarded, pasting, signedIn } from '../support/sign-in.ts';
import { test } from '../support/test.ts';
import { ADD, MILK, notes } from '../support/tools.ts';

const STATUSES = [403, 407, 502, 504];
const PASSWORD = 'Pw-81aa07';
const SENT = btoa(`me:${PASSWORD}`);

/** A proxy that answers by itself, quoting its credentials, once `block(status, pattern)` has been called. */
async function serveBlockingProxy(world) {
  const proxy = await serveProxy(world);
  const [forward] = proxy.server.listeners('request');
  let blocked: { status: number; pattern: RegExp } | undefined;
  proxy.server.removeAllListeners('request').on('request', (req, res) => {
    if (!blocked?.pattern.test(req.url)) return forward(req, res);
    return res.writeHead(blocked.status).end(`Blocked: ${req.headers['proxy-authorization']} ${PASSWORD}`);
  });
  return {
    ...proxy,
    env: { HTTP_PROXY: `http://me:${PASSWORD}@127.0.0.1:${proxy.port}` },
    block(status, pattern = /./) {
      blocked = { status, pattern };
    },
  };
}

function expectNamed(message, { port }, words = '') {
  expect(message.split(`through the proxy 127.0.0.1:${port}`)).toHaveLength(2);
  expect(message).toContain(String(words));
  expect(message).not.toMatch(new RegExp(`${PASSWORD}|${SENT}`));
}

const failedLogin = (runtime, io = pasting()) =>
  runtime.login('notes', io, NEVER).then(
    () => 'It signed in.',
    ({ message }) => message,
  );

describe.for(['http', 'sse'])('over %s, the proxy is named', (type) => {
  test.for([...STATUSES, 404, 503])('when it answers a start with %i', async (status, { world }) => {
    const proxy = await serveBlockingProxy(world);
    proxy.block(status);
    const { connect } = await serve(world, type, notes(), proxy);
    expectNamed((await connect('notes')).error, proxy, status);
  });

  test.for(STATUSES)('when it answers a call with %i', async (status, { world }) => {
    const proxy = await serveBlockingProxy(world);
    const { connect, run } = await serve(world, type, notes(), proxy);
    await connect('notes');
    proxy.block(status);
    expectNamed((await run(ADD, MILK)).text, proxy, status);
  });

  test('when it refuses a tunnel', async ({ world }) => {
    const proxy = await serveBlockingProxy(world);
    world.configure({ notes: { type, url: `https://127.0.0.1:${proxy.port}/mcp` } });
    expectNamed((await startRuntime(world, proxy).connect('notes')).error, proxy, 403);
  });

  test('when it is not there', async ({ world }) => {
    const proxy = await serveBlockingProxy(world);
    proxy.server.close();
    const { connect } = await serve(world, type, notes(), proxy);
    expectNamed((await connect('notes')).error, proxy, 'ECONNREFUSED');
  });

  test('when it never answers', async ({ world }) => {
    const proxy = await listen(world, () => {});
    const { connect } = await serve(world, type, notes(), { env: { HTTP_PROXY: proxy.origin, MCP_TIMEOUT: '300' } });
    expectNamed((await connect('notes')).error, proxy, 'MCP_TIMEOUT');
  });

  test('when it breaks off a call', async ({ world }) => {
    const proxy = await serveBlockingProxy(world);
    const { run } = await serve(world, type, notes({}, { hang: true, progress: { progress: 1 } }), proxy);
    const { text } = await run(ADD, MILK, { onProgress: () => proxy.server.closeAllConnections() });
    expectNamed(text, proxy, 'may or may not have taken effect');
  });
});

describe.for(STATUSES)('a proxy that answers %i is named', (status) => {
  test.for(['/about|well-known|register', 'register', 'token'])('in a sign-in, at %s', async (path, { world }) => {
    const proxy = await serveBlockingProxy(world);
    proxy.block(status, new RegExp(path));
    await guarded(world);
    expectNamed(await failedLogin(startRuntime(world, proxy).runtime), proxy, status);
  });

  test('before a registered client is sent to a guessed page', async ({ world }) => {
    const proxy = await serveBlockingProxy(world);
    proxy.block(status, /well-known/);
    const { authority } = await guarded(world, { entry: { oauth: { clientId: 'mine' } } });
    expectNamed(await failedLogin(startRuntime(world, proxy).runtime), proxy, status);
    expect(authority.visits).toEqual([]);
  });

  test('in a renewal', async ({ world }) => {
    const proxy = await serveBlockingProxy(world);
    const { authority, run } = await signedIn(world, { env: proxy.env });
    authority.access.clear();
    proxy.block(status, /token/);
    const { text } = await run(ADD, MILK);
    expectNamed(text, proxy, status);
    expect(text).toContain('is kept for the next try');
  });
});

test('a proxy that only the authorization server is behind is named', async ({ world }) => {
  const proxy = await serveBlockingProxy(world);
  proxy.block(502);
  const { remote } = await guarded(world);
  const { runtime } = startRuntime(world, { env: { ...proxy.env, NO_PROXY: new URL(remote.origin).host } });
  expectNamed(await failedLogin(runtime), proxy, 502);
});

describe('the proxy is not named', () => {
  test('for a server that is exempt', async ({ world }) => {
    const { env } = await serveBlockingProxy(world);
    const guard = (_req, res) => res.writeHead(502).end('Down');
    const { connect } = await serve(world, 'http', { guard }, { env: { ...env, NO_PROXY: '127.0.0.1' } });
    expect((await connect('notes')).error).toBe('HTTP 502: Down');
  });

  test.for(['http', 'sse'])('for a helper that fails, over %s', async (type, { world }) => {
    const { connect } = await serve(
      world,
      type,
      { entry: { headersHelper: 'exit 3' } },
      await serveBlockingProxy(world),
    );
    expect((await connect('notes')).error).toMatch(/^its headersHelper exited/);
  });

  test('for a sign-in that the user refuses', async ({ world }) => {
    await guarded(world, { refuses: true });
    const { runtime } = startRuntime(world, await serveBlockingProxy(world));
    expect(await failedLogin(runtime)).toBe('The sign-in to notes failed: it was refused (access_denied)');
  });
});

test.for(['refused', 'through the proxy proxy.test:80: refused'])(
  '"%s" names the proxy once, with its default port',
  (message) => {
    const proxy = findProxy('http://server.test', {
      http: 'http://me:secret@proxy.test',
      https: undefined,
      exempt: [],
    });
    expect(nameProxy(proxy, message)).toBe('through the proxy proxy.test:80: refused');
  },
);
