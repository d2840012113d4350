// Finds the commands in a shell line, for rules to judge one by one. Only a small, plain part of the language is
// understood. Anything else (substitution, redirection, grouping, comments) is unsure, and no allow rule covers it.
import { matchesGlob } from './names.ts';

const VARIABLE = String.raw`\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\}|\?)`;
const PIECE = String.raw`[^\s\\'"\x60$;&|<>(){}#!\p{Cc}]|\\[^\n]|'[^']*'|"(?:[^"\\\x60$]|\\[^\n]|${VARIABLE})*"|${VARIABLE}`;
const TOKEN = new RegExp(String.raw`[ \t]*(?:(?<end>&&|\|\||[;|\n])|(?<word>(?:${PIECE})+))`, 'uy');
const KEYWORD = /^(if|then|else|elif|fi|for|while|until|do|done|case|esac|select|function|coproc|\[\[)$/;
/** Words that may stand before a command, and so hide it from a rule. */
const PREAMBLE =
  /^(\w+=.*|-.*|\d+\w?|!|if|then|else|elif|while|until|do|time|env|command|builtin|exec|eval|sudo|doas|nohup|nice|timeout|stdbuf|xargs|(ba|z|da)?sh)$/;
const LONGEST_UNDERSTOOD = 100_000;

/** Each simple command as written, or `undefined` if the line is more than a list of them. */
export function plainCommands(line: string): string[] | undefined {
  const text = line.trim();
  if (text.length > LONGEST_UNDERSTOOD) return undefined;
  const commands: string[][] = [[]];
  const tokens = new RegExp(TOKEN);
  while (tokens.lastIndex < text.length) {
    const groups = tokens.exec(text)?.groups;
    if (!groups) return undefined;
    if (groups.word) commands.at(-1)?.push(groups.word);
    else commands.push([]);
  }
  if (commands.some(([first = '']) => KEYWORD.test(first))) return undefined;
  return commands.filter((words) => words.length > 0).map((words) => words.join(' '));
}

/** Everything in the line that might run as a command, for rules that restrict. It errs toward too many. */
export function possibleCommands(line: string): string[] {
  const commands = plainCommands(line) ?? line.replaceAll('\\\n', '').split(/[;&|\n(){}`]/);
  return [line.trim(), ...commands].flatMap((command) => {
    const words = command
      .replace(/['"\\]/g, '')
      .trim()
      .split(/\s+/);
    const firstPlain = words.findIndex((word) => !PREAMBLE.test(word));
    // After a wrapper, whose own arguments we cannot tell, any of the next words may begin the command.
    const starts = words.slice(0, firstPlain === 0 ? 1 : Math.max(firstPlain, 0) + 4).keys();
    const tails = [...starts].slice(0, 32).map((at) => words.slice(at).join(' '));
    return [command.trim(), ...tails, ...tails.map((tail) => tail.replace(/^\S*\//, ''))];
  });
}

/** `ls *` and `ls:*` both cover `ls` with any arguments or none, and not `lsof`. */
export function coversCommand(specifier: string, command: string): boolean {
  const pattern = specifier.trim().replace(/:\*$/, ' *');
  return matchesGlob(pattern, command) || pattern === `${command} *`;
}
