// Questions on their way to the user, who gets them one at a time although subagents work side by side.
import { unlessAborted } from '../platform/async.ts';
import type { Approval, ApprovalRequest, Approver } from '../types/events.ts';
import type { SessionState } from './session-state.ts';

/** An answer of "always". */
interface Grant {
  request: ApprovalRequest;
  scope: 'tool' | 'server';
}

/** An "always" also answers the waiting questions that it covers. An interrupted question holds up no other. */
export function queueQuestions(approve: Approver): Approver {
  const grants: Grant[] = [];
  let earlier: Promise<unknown> = Promise.resolve();

  async function ask(request: ApprovalRequest, signal: AbortSignal, grantsBefore: number): Promise<Approval> {
    if (grants.slice(grantsBefore).some((grant) => covers(grant, request))) return { behavior: 'allow' };
    const approval = signal.aborted ? undefined : await unlessAborted(approve(request, signal), signal);
    const scope = approval?.behavior === 'allow' && request.rememberable ? approval.remember : undefined;
    if (scope === 'tool' || scope === 'server') grants.push({ request, scope });
    return approval ?? { behavior: 'deny' };
  }

  return (request, signal) => {
    const grantsBefore = grants.length;
    const answer = earlier.then(() => ask(request, signal, grantsBefore));
    earlier = answer.catch(() => {});
    return answer;
  };
}

/** The user's yes to a plan is what ends plan mode. */
export function acceptPlans(approve: Approver, state: SessionState): Approver {
  return async (request, signal) => {
    const approval = await approve(request, signal);
    // A host may have set the mode itself while it was asked.
    if (request.touches === 'plan' && approval.behavior === 'allow' && state.choices.mode === 'plan')
      state.choose({ mode: approval.mode ?? 'default' });
    return approval;
  };
}

function covers({ request: granted, scope }: Grant, { tool, access, rememberable }: ApprovalRequest): boolean {
  if (!rememberable) return false;
  if (access.kind === 'shell') return granted.access.kind === 'shell' && granted.access.command === access.command;
  if (access.kind === 'web') return granted.access.kind === 'web' && granted.access.host === access.host;
  if (scope === 'server' && access.kind === 'server' && granted.access.kind === 'server')
    return granted.access.tool.server === access.tool.server;
  return granted.tool === tool;
}
