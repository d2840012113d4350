// Rules, the mode and a call become allow, ask or deny.
import type { Folders, PermissionMode, Rule } from '../core/config.ts';
import type { Access, Tool } from '../core/tool.ts';
import { coversServerTool, matchesGlob } from './names.ts';
import { coversPath, isInside, realPath } from './paths.ts';

export interface Verdict {
  behavior: Rule['behavior'];
  /** Completes "because …". */
  reason: string;
  /** The rule that decided, if one did. */
  rule?: Rule;
  /** Whether the user may answer for later calls too. */
  rememberable?: boolean;
}

export interface Standing {
  mode: PermissionMode;
  /** The session's overflow files. */
  ownFolder: string | undefined;
  /** Whether the user has said "always" to this very call or definition. */
  approved: boolean;
}

export class Policy {
  readonly rules: readonly Rule[];
  readonly #folders: Folders;

  constructor(rules: readonly Rule[], folders: Folders) {
    this.rules = rules;
    this.#folders = folders;
  }

  /** The rule that denies a tool outright, so that the model never hears of it. A built-in goes by its name. */
  hiding(tool: string | Pick<Tool, 'server' | 'spellings'>): Rule | undefined {
    return this.rules.find(
      (rule) =>
        rule.behavior === 'deny' &&
        (typeof tool === 'string' ? !rule.specifier && matchesGlob(rule.tool, tool) : coversServerTool(rule, tool)),
    );
  }

  judge(name: string, access: Access, standing: Standing): Verdict {
    const verdict = this.#judge(name, access, standing);
    if (verdict.behavior !== 'ask' || standing.mode !== 'dontAsk') return verdict;
    return { behavior: 'deny', reason: `${verdict.reason}, and the mode is dontAsk` };
  }

  #judge(name: string, access: Access, { mode, ownFolder, approved }: Standing): Verdict {
    const allow = (reason: string): Verdict => ({ behavior: 'allow', reason });
    const byRule = (behavior: Rule['behavior']): Verdict | undefined => {
      const rule = this.rules.find((rule) => rule.behavior === behavior && this.#covers(rule, name, access));
      return rule && { behavior, rule, reason: `of the ${behavior} rule ${rule.text} in ${rule.source}` };
    };
    const within = (folders: string[]): boolean =>
      'path' in access && folders.some((folder) => isInside(realPath(folder), realPath(access.path)));

    if (access.kind === 'read' && ownFolder && within([ownFolder])) return allow('it is a result of this session');
    const restricted = byRule('deny') ?? byRule('ask');
    if (restricted) return restricted;
    if (access.kind === 'free') return allow('it changes nothing');
    if (access.kind === 'server' && access.tool.asksForUser)
      return { behavior: 'ask', reason: 'its server says to ask' };
    if (mode === 'bypassPermissions') return allow('the mode is bypassPermissions');
    if (access.kind === 'read' && within([this.#folders.cwd, ...this.#folders.added])) return allow('it only reads');
    if (mode === 'plan' && access.kind === 'server') return { behavior: 'ask', reason: 'the mode is plan' };
    if (approved) return allow('you approved it');
    return byRule('allow') ?? { behavior: 'ask', reason: 'no rule allows it', rememberable: true };
  }

  #covers(rule: Rule, name: string, access: Access): boolean {
    if (access.kind === 'server') return coversServerTool(rule, access.tool);
    if (!matchesGlob(rule.tool, name)) return false;
    if (!rule.specifier) return true;
    if (!('path' in access)) return false;
    // To allow, the place that is really touched must match. To restrict, the way there is enough.
    const paths = rule.behavior === 'allow' ? [realPath(access.path)] : [access.path, realPath(access.path)];
    return paths.some((path) => coversPath(rule, path, this.#folders));
  }
}
