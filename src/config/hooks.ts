// Reads the hooks of settings, plugins and programs. A mistake costs only the hook that has it.

import * as z from 'zod';
import { UsageError } from '../platform/errors.ts';
import type { Environment, Plugin, ProjectEntry, UnusedEntry } from '../types/config.ts';
import { HOOK_EVENTS, type Hook, type HookCallbacks, type HookEventName } from '../types/hooks.ts';
import type { JsonObject } from '../types/tools.ts';
import { type JsonFile, type JsonPath, jsonBoolean, jsonString, jsonStrings, jsonVariables } from './json-file.ts';
import { listPluginVariables } from './plugins.ts';
import { parseRule, RULE_FORM } from './rules.ts';
import type { NamedValue } from './secrets.ts';
import { maskSecrets } from './trust.ts';

const DEFAULT_TIMEOUT_S = 600;
const SHORT_TIMEOUTS_S: Partial<Record<HookEventName, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 };
const MAX_TIMEOUT_S = 24 * 60 * 60;

/** The events of Claude Code that toolscout does not have. Any other name is a slip, and may be a lost guard. */
const FOREIGN_EVENTS =
  `ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded
  Interrupt MessageDisplay PermissionDenied PostCompact PostModelSwitch PostToolBatch PreModelSwitch PreSkillShellCommand
  Setup StopFailure SubagentStart TaskCompleted TaskCreated TeammateIdle UserPromptExpansion WorktreeCreate
  WorktreeRemove`.split(/\s+/);

const SECONDS = { error: 'must be a number of seconds, such as 30' };
const GROUP = { error: 'must be like {"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}' };

const eventsSchema = z.record(z.string(), z.unknown(), { error: 'must be an object of events' }).nullish();
const groupsSchema = z.array(z.unknown(), { error: 'must be a list, in [ ]' });
const groupSchema = z.looseObject({ matcher: jsonString.nullish(), hooks: z.array(z.unknown(), GROUP) }, GROUP);
const typeSchema = z.looseObject({ type: jsonString }, { error: 'must be an object with a "type"' });

const common = z.object({
  timeout: z.number(SECONDS).positive(SECONDS).optional(),
  if: jsonString.refine((text) => parseRule(text, { behavior: 'ask', source: '', root: '' }), RULE_FORM).optional(),
  onFailure: z.enum(['continue', 'block'], { error: 'must be "continue" or "block"' }).optional(),
  once: jsonBoolean.optional(),
  async: jsonBoolean.optional(),
});
const handlerSchema = z.discriminatedUnion('type', [
  common.extend({ type: z.literal('command'), command: jsonString, args: jsonStrings.optional() }),
  common.extend({
    type: z.literal('http'),
    url: z.url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' }),
    headers: jsonVariables.default({}),
    allowedEnvVars: jsonStrings.default([]),
  }),
]);

export interface HookOrigin {
  /** Where its commands run. */
  folder: string;
  plugin?: Plugin;
  /** For a project's file: whether the user trusts the hook, whose entry is `written`. */
  admits?(hook: Hook, written: JsonObject): boolean;
}

export class HookReader {
  readonly hooks: Hook[] = [];
  readonly unused: UnusedEntry[] = [];
  readonly warnings: string[] = [];

  /** `place` holds `{Event: [{matcher, hooks}]}`. */
  read(file: JsonFile, place: JsonPath, origin: HookOrigin): void {
    for (const event of Object.keys(this.#guard(() => file.read(eventsSchema, place)) ?? {})) {
      if (!isHookEvent(event)) this.#skipEvent(event, file, place);
      else
        for (const index of this.#guard(() => file.read(groupsSchema, [...place, event]))?.keys() ?? [])
          this.#guard(() => this.#readGroup(event, file, [...place, event, index], origin));
    }
  }

  addCallbacks(callbacks: HookCallbacks): void {
    for (const [event, groups] of Object.entries(callbacks)) {
      if (!isHookEvent(event))
        this.warnings.push(`toolscout has no ${event} event, so its callbacks are never called.`);
      else
        for (const { matcher, timeout, calls } of groups) {
          const pattern = compileMatcher(matcher ?? '');
          if (!pattern) throw new UsageError(`The matcher ${matcher} of a ${event} hook is not a regular expression.`);
          const shared = { event, matcher: matcher ?? '', pattern, timeoutMs: toTimeoutMs(event, timeout) };
          for (const call of calls)
            this.hooks.push({
              ...shared,
              action: { type: 'callback', call },
              title: 'callback',
              source: 'the program',
            });
        }
    }
  }

  #skipEvent(event: string, file: JsonFile, place: JsonPath): void {
    // A key with text is a note, such as a description.
    if (typeof file.at([...place, event]) === 'string') return;
    this.unused.push({ source: file.name, name: `hooks on ${event}` });
    if (!FOREIGN_EVENTS.includes(event))
      this.warnings.push(file.describe([...place, event], 'is not an event that toolscout knows, so it never runs'));
  }

  #readGroup(event: HookEventName, file: JsonFile, place: JsonPath, origin: HookOrigin): void {
    const group = file.read(groupSchema, place);
    for (const key of Object.keys(group).filter((name) => !(name in groupSchema.shape)))
      this.unused.push({ source: file.name, name: `${key} beside a matcher` });
    const matcher = group.matcher ?? '';
    const pattern = compileMatcher(matcher);
    if (!pattern) throw new UsageError(file.describe([...place, 'matcher'], 'is not a regular expression'));
    for (const index of group.hooks.keys())
      this.#guard(() => this.#readHandler({ event, matcher, pattern }, file, [...place, 'hooks', index], origin));
  }

  #readHandler(
    trigger: Pick<Hook, 'event' | 'matcher' | 'pattern'>,
    file: JsonFile,
    place: JsonPath,
    origin: HookOrigin,
  ): void {
    const source = file.name;
    const written = file.read(typeSchema, place);
    if (written.type !== 'command' && written.type !== 'http') {
      this.unused.push({ source, name: `${written.type} hooks on ${trigger.event}` });
      throw new UsageError(file.describe(place, `has the type ${written.type}, which toolscout does not run`));
    }
    const handler = file.read(handlerSchema, place);
    const hook: Hook = {
      ...trigger,
      ...toAction(handler, origin),
      condition: handler.if,
      timeoutMs: toTimeoutMs(trigger.event, handler.timeout),
      blocksOnFailure: handler.onFailure === 'block',
      isAsync: handler.async || written.asyncRewake === true,
      once: handler.once,
      source,
    };
    for (const key of Object.keys(written).filter((name) => !(name in handler)))
      this.unused.push({ source, name: `${key} in a hook` });
    if (origin.admits?.(hook, written) ?? true) this.hooks.push(hook);
  }

  #guard<Value>(read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.warnings.push(`${error.message} It is left out.`);
      return undefined;
    }
  }
}

/** The values of a hook that could be secrets. */
export function listHookValues({ action }: Hook, env: Environment): NamedValue[] {
  if (action.type !== 'http') return [];
  const literal = Object.entries(action.headers).filter(([, value]) => !value.includes('$'));
  return [['', action.url], ...literal, ...action.variables.map((name): NamedValue => [name, env[name] ?? ''])];
}

/** A hook of a project's file, with all that the user must know to trust it. */
export function toHookEntry(hook: Hook, written: JsonObject, folder: string): ProjectEntry {
  const { event, matcher, action, title, source } = hook;
  const { type: _type, command: _command, args: _args, url: _url, ...rest } = written;
  const when = matcher ? `${event} (${matcher})` : event;
  const details = Object.keys(rest).length > 0 ? ` ${JSON.stringify(rest)}` : '';
  const effect = `on ${when}, ${action.type === 'http' ? 'posts to' : 'runs'}: ${title}${details}`;
  return {
    file: source,
    folder,
    value: { event, matcher, written },
    effects: [maskSecrets(effect, listHookValues(hook, {}))],
  };
}

function isHookEvent(name: string): name is HookEventName {
  return HOOK_EVENTS.some((event) => event === name);
}

/** Plain names, parted by | or a comma, match whole. Anything else is a regular expression, if it is one. */
function compileMatcher(matcher: string): RegExp | undefined {
  if (/^\s*\*?\s*$/.test(matcher)) return /^/;
  if (/^[\w\s|,-]+$/.test(matcher)) return new RegExp(`^(${matcher.trim().replace(/\s*[|,]\s*/g, '|')})$`);
  try {
    return new RegExp(matcher);
  } catch {
    return undefined;
  }
}

function toAction(
  handler: z.infer<typeof handlerSchema>,
  { folder, plugin }: HookOrigin,
): Pick<Hook, 'action' | 'title'> {
  if (handler.type === 'http') {
    const { url, headers, allowedEnvVars: variables } = handler;
    return { action: { type: 'http', url, headers, variables }, title: url };
  }
  const { command, args } = handler;
  const env = { CLAUDE_PROJECT_DIR: folder, ...(plugin && listPluginVariables(plugin)) };
  return { action: { type: 'command', command, args, folder, env }, title: [command, ...(args ?? [])].join(' ') };
}

function toTimeoutMs(event: HookEventName, seconds: number | null | undefined): number {
  return Math.ceil(1000 * Math.min(seconds ?? SHORT_TIMEOUTS_S[event] ?? DEFAULT_TIMEOUT_S, MAX_TIMEOUT_S));
}
