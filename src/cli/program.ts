// The commands. Each is imported when it runs, so that none pays for another's code.
import { Command, Option } from 'commander';
import { oneEditFrom } from '../catalog/words.ts';
import { UsageError } from '../core/errors.ts';
import { VERSION } from '../core/version.ts';
import { addMcpCommands } from './commands/mcp-commands.ts';
import { addRankingCommands } from './commands/ranking-commands.ts';
import { FLAG_GROUPS, wholeNumber } from './flags.ts';
import type { Invocation } from './invocation.ts';
import { warn } from './output.ts';
import type { ExitCode } from './stopping.ts';

const EXAMPLES = `
Examples:
  toolscout                                   open the chat
  ENABLE_TOOL_SEARCH=auto:15 toolscout        search once tools pass 15% of the window
  git diff | toolscout -p "review this"       answer one prompt
  toolscout mcp add memory -- npx -y @modelcontextprotocol/server-memory
  toolscout search "post a slack message"     see what the model would find
  toolscout call memory/read_graph            run a tool without a model`;

/** Turns a command's function into commander's action. */
export type Act = <Own>(
  run: (words: string[], invocation: Invocation<Own>) => Promise<ExitCode>,
) => (this: Command) => Promise<void>;

/** With `promptOnly` there are no subcommands, so that a prompt may start with any word. */
export function buildProgram(promptOnly: boolean, signal: AbortSignal, onDone: (code: ExitCode) => void): Command {
  const act: Act = (run) =>
    async function () {
      onDone(await run(this.args, { options: this.optsWithGlobals(), signal }));
    };
  const program = new Command('toolscout')
    .description('A terminal agent for people with more MCP tools than fit in a context window.')
    .version(VERSION, '-v, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .argument('[prompt...]', 'the first prompt')
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: (text) => warn(text.replace(/^error: /, '').trim()) })
    .exitOverride()
    .action(act((words, invocation) => converse(words, invocation, program)));
  for (const [heading, options] of Object.entries(FLAG_GROUPS))
    for (const option of options) program.addOption(option.helpGroup(heading));

  if (promptOnly) return program;

  program.helpCommand('help [command]', 'print the help of a command');
  const command = (usage: string, description: string): Command =>
    program.command(usage).description(description).option('--json', 'print JSON');
  const offline = (usage: string, description: string): Command =>
    command(usage, description).option('--catalog <file>', 'use the tools in a JSON file, and start no server');

  command('status', 'show whether search is on and why, the token budget, and each server').action(
    act(async (_words, invocation) => (await import('./commands/status.ts')).status(invocation)),
  );
  offline('tools [filter]', 'list the tools').action(
    act(async ([filter = ''], invocation) => (await import('./commands/tools.ts')).tools(filter, invocation)),
  );
  offline('search <query...>', 'rank the tools as the model would get them')
    .option('--limit <n>', 'how many', wholeNumber(1, 20))
    .action(
      act<{ limit?: number }>(async (words, invocation) =>
        (await import('./commands/search.ts')).search(words.join(' '), invocation),
      ),
    );
  command('call <tool> [json]', 'run a tool').action(
    act(async ([tool = '', json = '{}'], invocation) =>
      (await import('./commands/call.ts')).call(tool, json, invocation),
    ),
  );
  command('serve', 'offer the whole catalog to another MCP client, as ToolSearch and CallTool')
    .addOption(
      new Option('--http [port]', 'serve Streamable HTTP on loopback, not stdio')
        .preset('7411')
        .argParser(wholeNumber(0, 65_535)),
    )
    .action(
      act<{ http?: number }>(async (_words, invocation) => (await import('./commands/serve.ts')).serve(invocation)),
    );
  addRankingCommands(offline, act);
  addMcpCommands(program.command('mcp').description('add, remove and list servers, and sign in to them'), act);
  return program;
}

async function converse(words: string[], invocation: Invocation, program: Command): Promise<ExitCode> {
  const { options } = invocation;
  const [first = ''] = words;
  const slips = first.length < 12 && words.length <= 2 && !process.argv.includes('--') ? [...oneEditFrom(first)] : [];
  const meant = program.commands.find((command) => slips.includes(command.name()));
  if (meant)
    throw new UsageError(
      `There is no command "${first}". Did you mean ${meant.name()}? If it is a prompt, put -- before it.`,
    );

  const prompt = words.join(' ');
  if (options.inputFormat === 'stream-json')
    return (await import('./control/run.ts')).runControlled(prompt, invocation);
  if (options.print || options.outputFormat || !process.stdin.isTTY || !process.stdout.isTTY)
    return (await import('./piped.ts')).runPiped(prompt, invocation);
  return (await import('./chat.ts')).runChat(prompt, invocation);
}
