// Tells secrets from other configured values. Removing a region or a folder from every result would break tools,
// so only likely secrets are removed everywhere; a server's error reports lose its other values too.
import type { Endpoint } from '../core/server.ts';

export type NamedValue = readonly [name: string, value: string];

const SECRET_NAME =
  /key|token|secret|passw|passphrase|auth|credential|cookie|bearer|signature|(^|[_-])(pat|pass|pwd)$/i;
const PATH_OR_ADDRESS = /^([/~.]|[A-Za-z]:\\|[a-z][\w+.-]*:\/\/)/;
/** A password such as "postgres" is also a word that tools need. */
const PLAIN_WORD = /^([a-z]{1,10}|\d{1,7})$/;
const SHORTEST = 6;

const MODEL_CREDENTIAL =
  /^(ANTHROPIC_(\w+_)?(API_KEY|AUTH_TOKEN|IDENTITY_TOKEN(_FILE)?|CUSTOM_HEADERS)|CLAUDE_CODE_OAUTH_\w*TOKEN|AWS_BEARER_TOKEN_BEDROCK)$/i;

export function isModelCredential(variable: string): boolean {
  return MODEL_CREDENTIAL.test(variable);
}

/** Every value in an endpoint that could be a secret, with the name that it goes by. */
export function valuesOf(endpoint: Endpoint): NamedValue[] {
  if (endpoint.type === 'invalid' || endpoint.type === 'sdk') return [];
  if (endpoint.type !== 'stdio')
    return [...Object.entries(endpoint.headers), ['', endpoint.url], ['secret', endpoint.oauth?.clientSecret ?? '']];
  const args = endpoint.args.map((arg, index): NamedValue => {
    const [, name, value] = /^(-{0,2}[\w-]+)(?:=|: )(.+)$/s.exec(arg) ?? [];
    const flag = endpoint.args[index - 1] ?? '';
    return name && value ? [name, value] : [flag.startsWith('-') && !arg.startsWith('-') ? flag : '', arg];
  });
  // Most arguments are package names and folders, which an error report needs.
  const telling = args.filter(([name, value]) => SECRET_NAME.test(name) || isRandom(value) || URL.canParse(value));
  return [...Object.entries(endpoint.env), ...telling];
}

export function secretsAmong(values: readonly NamedValue[]): string[] {
  return values
    .flatMap(piecesOf)
    .filter(([name, value]) => !PATH_OR_ADDRESS.test(value) && (SECRET_NAME.test(name) || isRandom(value)))
    .map(([, value]) => value)
    .filter((value) => value.length >= SHORTEST && !PLAIN_WORD.test(value) && !value.includes('${'));
}

export function privateValuesOf(values: readonly NamedValue[]): string[] {
  return values
    .flatMap(piecesOf)
    .filter(([name, value]) => name !== '' && !PATH_OR_ADDRESS.test(value) && !value.includes('${'))
    .filter(([name, value]) => value.length >= (SECRET_NAME.test(name) ? 4 : SHORTEST))
    .map(([, value]) => value);
}

/** A value, and the parts of it that may be quoted alone: the token after "Bearer", the password in an address. */
function piecesOf([name, written]: NamedValue): NamedValue[] {
  const value = written.trim();
  const token = /\b(?:Bearer|Basic|Token) +([^\s"]+)/i.exec(value)?.[1];
  if (token) return [['token', token]];
  if (!value.includes('://') || !URL.canParse(value)) return [[name, value]];
  const { username, password, pathname, searchParams } = new URL(value);
  const decoded = new URLSearchParams(`p=${password.replaceAll('+', '%2B')}`).get('p') ?? '';
  const unnamed = [username, ...pathname.split('/')].map((part): NamedValue => ['', part]);
  return [['password', password], ['password', decoded], ...unnamed, ...searchParams];
}

function isRandom(value: string): boolean {
  return /^[\w+/=.~-]{16,}$/.test(value) && /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{10}/i.test(value);
}
