import { sum } from '../../core/tokens.ts';
import { openSession } from '../../sdk/session.ts';
import type { Status } from '../../sdk/status.ts';
import { statusReport } from '../../ui/reports/status.ts';
import { type Invocation, setUp } from '../invocation.ts';
import { printJson, show } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';

export async function status({ options, signal }: Invocation): Promise<ExitCode> {
  const setup = setUp(options);
  const session = openSession(setup);
  try {
    await session.bench.pool.settle(signal);
    if (options.json) printJson(asJson(session.status));
    else show(statusReport(session.status));
    return EXIT.done;
  } finally {
    await session.close();
  }
}

function asJson({ decision, profile, budget, catalog, loaded, deferred, saved, advice }: Status): unknown {
  const { system, tools, messages, total } = budget;
  return {
    toolSearch: { enabled: decision.delivery !== null, delivery: decision.delivery, reason: decision.reason },
    model: profile.id,
    contextWindow: profile.window,
    tokens: { system, tools, messages, total, catalog: catalog.tokens, saved },
    tools: { loaded: loaded.size, deferred: deferred.length },
    servers: catalog.servers.map(({ name, status: state, tools: own, error, leftOut, cached }) => ({
      name,
      status: state,
      tools: own.length,
      tokens: sum(own, ({ tokens }) => tokens),
      error,
      cached,
      leftOut,
    })),
    advice,
  };
}
