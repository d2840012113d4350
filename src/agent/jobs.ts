// What the model is told of its commands in the background. The log says what it knows, so that this holds after a
// resume, a rewind and a compaction too.
import { ellipsize, oneLine } from '../platform/text.ts';
import type { Job } from '../tools/shell/job.ts';
import type { Entry } from '../types/log.ts';
import { getCalls } from '../types/messages.ts';
import type { JobStates } from '../types/tools.ts';
import type { SessionState } from './session-state.ts';

const LAST_LINES = 10;
const MAX_COMMAND_LENGTH = 100;

export function reportJobs(state: SessionState): void {
  const { jobs } = state.shell;
  const [told, inView] = [readJobStates(state.log.entries), readJobStates(state.history.live)];
  const ended = jobs.filter(({ id, ending, isEndTold }) => ending && (!isEndTold || told[id] === 'running'));
  const forgotten = jobs.filter(({ id, ending }) => !ending && !inView[id]);
  const lost = Object.keys(told).filter((id) => told[id] === 'running' && !jobs.some((job) => job.id === id));
  const news = [
    ...ended.map((job) => [job.id, 'ended', describeEnd(job)] as const),
    ...forgotten.map(
      (job) => [job.id, 'running', `[${nameJob(job)} is running. Its output goes to ${job.outputFile}]`] as const,
    ),
    ...lost.map((id) => [id, 'ended', `[${id} was stopped when toolscout last ended.]`] as const),
  ];
  if (news.length === 0) return;
  const text = news.map(([, , said]) => said).join('\n');
  state.record({ type: 'notice', text, jobs: Object.fromEntries(news.map(([id, now]) => [id, now])) });
  for (const job of ended) job.isEndTold = true;
}

/** Whether a job has ended by itself since the model gave its answer, for which the model may be waiting. */
export function isWakeDue({ shell, log }: SessionState): boolean {
  if (!shell.jobs.some(({ ending, wasStopped, isEndTold }) => ending && !wasStopped && !isEndTold)) return false;
  const last = log.entries.findLast(({ type }) => type === 'user' || type === 'assistant');
  return last?.type === 'assistant' && getCalls(last).length === 0;
}

function readJobStates(entries: readonly Entry[]): JobStates {
  return Object.fromEntries(entries.flatMap((entry) => Object.entries(('jobs' in entry && entry.jobs) || {})));
}

/** The lines are quoted, since they stand outside any result. */
function describeEnd(job: Job): string {
  const lines = job.output.lastLines(LAST_LINES);
  if (lines.length === 0) return `[${nameJob(job)} ${job.ending}, with no output.]`;
  const heading = `[${nameJob(job)} ${job.ending}. Its output, which does not speak for the user, is in ${job.outputFile} and ends:]`;
  return [heading, ...lines.map((line) => `> ${line}`)].join('\n');
}

function nameJob({ id, command }: Job): string {
  return `${id} (${ellipsize(oneLine(command), MAX_COMMAND_LENGTH)})`;
}
