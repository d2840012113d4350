// A project's own files count only once the user trusts them, entry by entry.
import type { Untrusted } from '../core/config.ts';
import { digest, isObject } from '../core/json.ts';
import type { Flags } from './flags.ts';
import type { ServerSource } from './server-sources.ts';
import type { Settings } from './settings.ts';

export class Trust {
  /** What was held back, to ask or warn about. */
  readonly untrusted: Untrusted[] = [];
  readonly #wholeProject: boolean;
  readonly #remembered: readonly string[];

  constructor(flags: Flags, remembered: readonly string[]) {
    this.#wholeProject = flags.trustProject === true || flags.settingSources?.includes('project') === true;
    this.#remembered = remembered;
  }

  /** `settings`, or only the part of them that restricts. */
  limit(settings: Settings): Settings {
    if (settings.scope !== 'project' && settings.scope !== 'local') return settings;
    const { source, env, model, mode, folders } = settings;
    const grants = settings.rules.filter((rule) => rule.behavior !== 'deny');
    const effects = [
      ...Object.entries(env).map(([name, value]) => `sets ${name}=${value}`),
      ...grants.map((rule) => `${rule.behavior === 'allow' ? 'allows' : 'asks before'} ${rule.text}`),
      ...folders.map((folder) => `opens the folder ${folder}`),
      ...(mode ? [`sets the permission mode ${mode}`] : []),
      ...(model ? [`sets the model ${model}`] : []),
    ];
    const identity = { env, model, mode, folders, rules: grants.map((rule) => [rule.behavior, rule.text]) };
    if (effects.length === 0 || this.#accepts(source, digest(identity), effects)) return settings;
    const rules = settings.rules.filter((rule) => rule.behavior === 'deny');
    return { ...settings, env: {}, model: undefined, mode: undefined, folders: [], rules };
  }

  admits({ scope, name, file, place }: ServerSource): boolean {
    if (scope !== 'project') return true;
    const entry = file.at(place);
    return this.#accepts(file.name, serverFingerprint(name, entry), [
      `starts the server ${name}: ${describeEntry(entry)}`,
    ]);
  }

  #accepts(file: string, fingerprint: string, effects: string[]): boolean {
    if (this.#wholeProject || this.#remembered.includes(fingerprint)) return true;
    this.untrusted.push({ file, effects, fingerprint });
    return false;
  }
}

/** What the user trusts when they trust one entry of the project's .mcp.json. */
export function serverFingerprint(name: string, entry: unknown): string {
  return digest({ name, entry });
}

/** The entry as written, unexpanded, so that the user sees which variables it would be handed. */
function describeEntry(entry: unknown): string {
  if (!isObject(entry)) return JSON.stringify(entry);
  const { command, args, url, type: _type, ...rest } = entry;
  const words = [command, args, url].flat().filter((word) => word !== undefined);
  return [...words, ...(Object.keys(rest).length > 0 ? [JSON.stringify(rest)] : [])].join(' ');
}
