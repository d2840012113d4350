// `sessions`: lists the saved sessions, newest first, or those that have some words.

import { formatAge } from '../../../platform/text.ts';
import { fit, pad, paint } from '../../../reports/style.ts';
import { SessionArchive } from '../../../storage/archive.ts';
import { searchSessions } from '../../../storage/session-search.ts';
import { EXIT, type ExitCode, type Invocation, loadSetup } from '../invocation.ts';
import { print, printJson, show } from '../output.ts';

const AGE_COLUMNS = 14;
const ID_COLUMNS = 8;

export function listSessions(query: string, { options }: Invocation<{ all?: boolean }>): ExitCode {
  const { data, cwd } = loadSetup({ ...options, runsNoTools: true }).config.folders;
  const archive = new SessionArchive(data, cwd);
  const found = searchSessions(options.all ? archive.listAll() : archive.list(), query);
  if (options.json)
    printJson({
      sessions: found.map(({ folder: _folder, ...session }) => ({
        ...session,
        updatedAt: session.updatedAt.toISOString(),
      })),
    });
  else if (found.length === 0)
    print(
      `There is no session${query && ' with those words'}${options.all ? '.' : ' in this folder. --all looks in every folder.'}`,
    );
  else {
    const margin = ' '.repeat(ID_COLUMNS + AGE_COLUMNS + 4);
    const room = Math.max(20, (process.stdout.columns ?? 120) - margin.length);
    for (const { id, updatedAt, title, match, cwd: folder } of found) {
      show(
        `${paint.bold(fit(id.slice(0, ID_COLUMNS), ID_COLUMNS))}  ${pad(formatAge(updatedAt), AGE_COLUMNS)}  ${fit(title, room)}`,
      );
      for (const detail of [match && `… ${match}`, options.all && folder])
        if (detail) show(margin + paint.dim(fit(detail, room)));
    }
    show(paint.dim('To go on with one: toolscout --resume <id>'));
  }
  return EXIT.done;
}
