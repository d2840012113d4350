// What a hook's answer means, and what the answers of several hooks come to.

import * as z from 'zod';
import { tryParseJson } from '../platform/json.ts';
import type { HookEventName, HookPermission, HookVerdict } from '../types/hooks.ts';
import type { HookAnswer } from './actions.ts';

/** The events at which plain text is for the model. At any other it is only a hook's own chatter. */
const TAKE_PLAIN_TEXT: readonly HookEventName[] = ['SessionStart', 'UserPromptSubmit'];

const text = z.string().nullish();
const input = z.record(z.string(), z.unknown()).nullish();

const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['approve', 'block']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      hookEventName: text,
      additionalContext: text,
      permissionDecision: z.enum(['allow', 'ask', 'deny']).nullish(),
      permissionDecisionReason: text,
      updatedInput: input,
      decision: z
        .object({
          behavior: z.enum(['allow', 'deny']),
          message: text,
          interrupt: z.boolean().nullish(),
          updatedInput: input,
        })
        .nullish(),
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
    })
    .nullish(),
});

type Output = z.infer<typeof outputSchema>;

/** Throws for a failure or nonsense. A block counts however it is given: by the exit code, or by a command that fails. */
export function readVerdict(
  event: HookEventName,
  { text: printed, objection, failure }: HookAnswer,
  isServerTool: boolean,
): HookVerdict {
  const trimmed = printed.trim();
  const parsed = trimmed.startsWith('{') ? outputSchema.safeParse(tryParseJson(trimmed)) : undefined;
  const verdict = parsed?.data ? toVerdict(event, parsed.data, isServerTool) : {};
  if (objection !== undefined) return { ...verdict, block: objection.trim() || verdict.block || '' };
  if (failure !== undefined && verdict.block !== undefined) return { block: verdict.block };
  if (failure !== undefined) throw new Error(failure);
  if (!parsed) return TAKE_PLAIN_TEXT.includes(event) ? { context: trimmed } : {};
  if (!parsed.success) throw new Error(describeNonsense(parsed.error));

  // Claude Code rejects such output, so a hook can print it for every call without its author ever noticing.
  const { hookSpecificOutput: own, decision } = parsed.data;
  const isStrayAllow =
    verdict.permission?.behavior === 'allow' && decision !== 'approve' && own?.hookEventName !== event;
  if (isStrayAllow && verdict.block === undefined && verdict.halt === undefined)
    throw new Error(`its allow counts only with "hookEventName": "${event}" beside it`);
  return verdict;
}

function describeNonsense({ issues: [issue] }: z.ZodError): string {
  return issue?.path.length ? `its ${issue.path.join('.')} is wrong. ${issue.message}` : 'its output is not valid JSON';
}

/** A block beats a question, which beats an allow. Of two changes to a call, the later hook's counts. */
export function mergeVerdicts(verdicts: readonly HookVerdict[]): HookVerdict {
  const join = (key: 'block' | 'halt' | 'context' | 'message'): string | undefined => {
    const texts = verdicts.flatMap((verdict) => verdict[key] ?? []);
    return texts.length > 0 ? texts.filter(Boolean).join('\n') : undefined;
  };
  const permissions = verdicts.flatMap(({ permission }) => permission ?? []);
  return {
    block: join('block'),
    halt: join('halt'),
    context: join('context'),
    message: join('message'),
    permission: permissions.find(({ behavior }) => behavior === 'ask') ?? permissions[0],
    input: verdicts.findLast((verdict) => verdict.input)?.input,
    output: verdicts.findLast((verdict) => verdict.output != null)?.output,
  };
}

function toVerdict(event: HookEventName, output: Output, isServerTool: boolean): HookVerdict {
  const own = output.hookSpecificOutput ?? {};
  const common: HookVerdict = {
    block: output.decision === 'block' ? (output.reason ?? '') : undefined,
    halt: output.continue === false ? (output.stopReason ?? '') : undefined,
    context: own.additionalContext ?? undefined,
    message: output.systemMessage ?? undefined,
  };
  if (event === 'PreToolUse') {
    const behavior = own.permissionDecision ?? (output.decision === 'approve' ? 'allow' : undefined);
    const reason = own.permissionDecisionReason ?? output.reason ?? '';
    return mergeVerdicts([common, decide(behavior, reason), { input: own.updatedInput ?? undefined }]);
  }
  if (event === 'PermissionRequest' && own.decision) {
    const { behavior, message, interrupt, updatedInput } = own.decision;
    const halt = behavior === 'deny' && interrupt ? (message ?? '') : undefined;
    return mergeVerdicts([common, decide(behavior, message ?? ''), { halt, input: updatedInput ?? undefined }]);
  }
  if (event !== 'PostToolUse') return common;
  return { ...common, output: own.updatedToolOutput ?? (isServerTool ? own.updatedMCPToolOutput : undefined) };
}

function decide(behavior: HookPermission['behavior'] | 'deny' | undefined, reason: string): HookVerdict {
  return behavior === 'deny' ? { block: reason } : { permission: behavior && { behavior, reason } };
}
