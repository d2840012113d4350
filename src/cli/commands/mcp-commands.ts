// The subcommands of `mcp`, with Claude Code's flags, so that the line in a server's README works.
import { type Command, Option } from 'commander';
import { SETTING_SOURCES } from '../../config/flags.ts';
import { list, wholeNumber } from '../flags.ts';
import type { Act } from '../program.ts';
import type { Adding, Scoped } from './mcp.ts';

const EXAMPLES = `
Examples:
  toolscout mcp add memory -- npx -y @modelcontextprotocol/server-memory
  toolscout mcp add --scope user --env API_KEY=… airtable -- npx -y airtable-mcp-server
  toolscout mcp add --transport http docs https://example.com/mcp --header "Authorization: Bearer \${DOCS_TOKEN}"`;

export function addMcpCommands(mcp: Command, act: Act): void {
  const scope = (): Option =>
    new Option(
      '-s, --scope <scope>',
      'local: you, in this folder (default); user: you, everywhere; project: .mcp.json',
    ).choices(SETTING_SOURCES);
  const command = (usage: string, description: string): Command =>
    mcp.command(usage).description(description).option('--json', 'print JSON');

  command('add <name> <command-or-url> [args...]', 'add a server; put -- before a command that has flags')
    .addOption(scope())
    .addOption(
      new Option('-t, --transport <type>', 'default: http for an address, else stdio').choices([
        'stdio',
        'http',
        'sse',
      ]),
    )
    .addOption(list('-e, --env <NAME=value>', 'a variable for a stdio server'))
    .addOption(list('-H, --header <Name: value>', 'a header for a remote server'))
    .option('--client-id <id>', 'a registered OAuth client')
    .option('--callback-port <port>', 'the port of its redirect address', wholeNumber(1, 65_535))
    .addHelpText('after', EXAMPLES)
    .action(act<Adding>(async (words, invocation) => (await import('./mcp.ts')).add(words, invocation)));
  command('add-json <name> <json>', 'add a server from its entry')
    .addOption(scope())
    .action(
      act<Scoped>(async ([name = '', json = ''], invocation) =>
        (await import('./mcp.ts')).addJson(name, json, invocation),
      ),
    );
  command('remove <name>', 'remove a server')
    .addOption(scope())
    .action(act<Scoped>(async ([name = ''], invocation) => (await import('./mcp.ts')).remove(name, invocation)));
  command('list', 'list the servers, and whether each connects').action(
    act(async (_words, invocation) => (await import('./mcp.ts')).list(invocation)),
  );
  command('login <name>', 'sign in to a remote server')
    .option('--no-browser', 'print the address, and take the answer pasted back')
    .action(
      act<{ browser: boolean }>(async ([name = ''], invocation) =>
        (await import('./mcp-login.ts')).login(name, invocation),
      ),
    );
  command('logout <name>', "forget a server's tokens").action(
    act(async ([name = ''], invocation) => (await import('./mcp-login.ts')).logout(name, invocation)),
  );
}
