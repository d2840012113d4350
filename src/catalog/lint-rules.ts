// What `lint` looks for, worst first, and how each is mended.

export const REMEDIES = {
  'not-connected': 'Make the server start and answer; toolscout status shows its state.',
  'left-out': 'Give it a name of its own and an inputSchema of type "object".',
  'not-found': 'Open the description with a sentence that says what sets this tool apart.',
  'near-duplicate': 'Merge the two, or say in each description when to use it and not the other.',
  'vague-name': 'Name the action and its object: search_slack_messages, not query_slack.',
  'thin-description': 'Say what it does, to what, and what it returns, in the words that a user would use.',
  'no-instructions': 'Send instructions that say, in a sentence or two, what tasks the server is for.',
  'cut-text': 'Shorten it, and put what matters first: the model never sees the rest.',
  'large-definition': 'Split the tool, or drop the properties and enum values that are seldom used.',
  'undescribed-parameter': 'Give each parameter a description: search reads it, and the model needs it.',
  'aliased-name': 'Keep mcp__server__tool within 64 letters, digits, "_" and "-".',
  'adapted-schema': 'Write plain JSON Schema 2020-12, with one object at the root and simple property names.',
} as const;

export type LintRule = keyof typeof REMEDIES;

export interface Problem {
  rule: LintRule;
  /** What is wrong in this one case, as a sentence. */
  detail: string;
}
