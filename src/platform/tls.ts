// A private certificate authority and a client certificate, as options of a connection.
import { readFileSync } from 'node:fs';
import type { SecureContextOptions } from 'node:tls';
import type { TlsFiles } from '../types/config.ts';
import { errorMessage, UsageError } from './errors.ts';

export async function loadTlsOptions({
  authority,
  certificate,
  key,
  passphrase,
}: TlsFiles = {}): Promise<SecureContextOptions> {
  // Node has read the file that its own environment named, and that one stays trusted beside a setting's.
  const own = process.env.NODE_EXTRA_CA_CERTS;
  const hasOtherAuthority = authority !== undefined && authority !== own;
  if (!hasOtherAuthority && !certificate && !key) return {};
  const tls = await import('node:tls');
  try {
    const extra = hasOtherAuthority ? [authority, ...(own ? [own] : [])].map((path) => readFileSync(path)) : undefined;
    const options = {
      ca: extra && [...tls.rootCertificates, ...extra],
      cert: certificate && readFileSync(certificate),
      key: key && readFileSync(key),
      passphrase,
    };
    tls.createSecureContext(options);
    return options;
  } catch (error) {
    const variables = 'NODE_EXTRA_CA_CERTS, CLAUDE_CODE_CLIENT_CERT and CLAUDE_CODE_CLIENT_KEY must name PEM files';
    throw new UsageError(
      `${variables}, and an encrypted key needs CLAUDE_CODE_CLIENT_KEY_PASSPHRASE: ${errorMessage(error)}`,
    );
  }
}
