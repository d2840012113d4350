// Subagents work side by side, but the user gets their questions one at a time.
import { unlessAborted } from '../platform/async.ts';
import type { Approval, ApprovalRequest, Approver } from '../types/events.ts';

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

function covers({ request: granted, scope }: Grant, { tool, access, rememberable }: ApprovalRequest): boolean {
  if (!rememberable) return false;
  if (access.kind === 'shell') return granted.access.kind === 'shell' && granted.access.command === access.command;
  if (access.kind === 'web') return granted.access.kind === 'web' && granted.access.host === access.host;
  if (scope === 'server' && access.kind === 'server' && granted.access.kind === 'server')
    return granted.access.tool.server === access.tool.server;
  return granted.tool === tool;
}
