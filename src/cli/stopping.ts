// The ways in which a run is stopped from outside: a signal, or a reader that has gone away.
export const EXIT = { done: 0, failed: 1, usage: 2, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A tidy end gets this long. Exiting kills whatever is left. */
const GRACE_MS = 3000;

/** Aborts with the exit code as its reason. A second signal exits at once. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  const stopWith = (code: ExitCode): void => {
    stop.abort(code);
    setTimeout(() => process.exit(stop.signal.reason), GRACE_MS);
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => (stop.signal.aborted ? process.exit(EXIT.interrupted) : stopWith(EXIT.interrupted)));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && !stop.signal.aborted)
      process.stderr.write(`toolscout: Cannot write the output: ${error.message}\n`);
    stopWith(error.code === 'EPIPE' ? EXIT.done : EXIT.failed);
  });
  process.stderr.on('error', () => {});
  return stop.signal;
}
