// Words that people and the authors of tools use for one another: the common actions, and the trade's short forms.
import { termsOf } from './words.ts';

/** "a b > c d": whoever says a or b may mean c or d. Without ">", each word may mean the others. */
const LOOSE = `
  create add make new insert > create add insert
  open file start > create
  write save store > write save create
  send post publish > send post create
  delete remove drop erase destroy > delete remove drop
  update edit change modify set rename > update edit modify patch set
  show view see display check read look > get list read fetch retrieve
  get fetch retrieve obtain > get fetch retrieve read list
  list enumerate > list get
  find search lookup query locate > search find query list
  run execute launch trigger invoke > run execute trigger
  stop cancel abort terminate kill > stop cancel terminate
  restart reboot rerun retry
  buy purchase order
  reply respond answer
  copy duplicate clone
  calculate compute
  picture photo image
  bug ticket > issue
  meeting appointment > event
  sms text > message sms
  inbox > mail`;

const SAME = `
  folder directory dir
  email mail
  repo repos repository
  db database
  doc docs document documentation
  config configuration setting
  info information
  app application
  auth authentication
  env environment
  org organization organisation
  stats statistic
  msg message
  js javascript
  k8s kubernetes
  postgres postgresql
  crypto cryptocurrency
  spreadsheet excel
  person people
  child children
  index indices`;

/** These stand for all the words on the right together. */
const SHORT_FORMS = `
  pr prs > pull request
  mr mrs > merge request
  vm vms > virtual machine`;

function read(table: string): Map<string, string[]> {
  const meanings = new Map<string, string[]>();
  for (const line of table.split('\n')) {
    const [said = [], meant = said] = line.split('>').map(termsOf);
    for (const term of said)
      meanings.set(
        term,
        [...new Set([...(meanings.get(term) ?? []), ...meant])].filter((other) => other !== term),
      );
  }
  return meanings;
}

export const THESAURUS = { loose: read(LOOSE), same: read(SAME), shortForms: read(SHORT_FORMS) };
