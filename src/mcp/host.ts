// What a connection needs from the program around it.
import type { ElicitRequest, ElicitResult, Transport } from '@modelcontextprotocol/client';
import type { Config } from '../core/config.ts';
import type { Processes } from '../core/processes.ts';
import type { Scrubber } from '../core/scrubber.ts';
import type { Tool } from '../core/tool.ts';

export type Form = ElicitRequest['params'];
export type FormAnswer = ElicitResult;
export type Elicit = (server: string, form: Form, signal: AbortSignal) => Promise<FormAnswer>;

export interface Host {
  config: Config;
  scrubber: Scrubber;
  processes: Processes;
  /** Whether a rule denies the tool, which then never enters the catalog. */
  isDenied(tool: Tool): boolean;
  elicit: Elicit;
}

/** The way to one run of a server. It outlives a transport, so that a second handshake needs no second start. */
export interface Channel {
  transport(): Promise<Transport>;
  /** Resolves, with the reason, if the server goes away. */
  readonly lost: Promise<string>;
  /** Whether to ask for the newer era first, which costs nothing where no process would be started. */
  readonly probes?: boolean;
  /** Whether the server has refused for want of a sign-in. */
  readonly needsSignIn?: boolean;
  /** What the server last wrote to stderr. */
  lastWords(): string;
  close(): Promise<void>;
}
